export * from '../../platform/lock.ts';
