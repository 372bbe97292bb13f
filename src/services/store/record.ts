export * from '../storage/records.ts';
