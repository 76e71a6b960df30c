export { connect } from './connect';
export { runHeaderHelper } from './header-helper';
export { fetchFromWeb } from './web/fetch-from-web';
export { fetchIcon } from './web/fetch-icon';
