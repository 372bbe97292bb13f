// The public API, which programs import as "minicode".
export * as z from 'zod';
export * from './api.ts';
