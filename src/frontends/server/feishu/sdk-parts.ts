// All that is used of the SDK. The build drops its thousands of API wrappers.
export { EventDispatcher, WSClient } from '@larksuiteoapi/node-sdk';
