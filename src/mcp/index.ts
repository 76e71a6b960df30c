export { connect } from './connect';
export { fetchFromWeb } from './web/fetch-from-web';
export { fetchIcon } from './web/fetch-icon';
