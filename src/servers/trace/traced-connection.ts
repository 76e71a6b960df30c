export { timed } from '../../base/trace-event';
