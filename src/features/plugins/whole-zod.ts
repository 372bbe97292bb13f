// `require` picks zod's CommonJS build, which nothing else here uses.
export const z: object = require('zod');
