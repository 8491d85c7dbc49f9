// Sizes are bytes, times are milliseconds, and lines and columns start at 1 (0 is unknown).
export * from './capture';
export * from './results';
export * from './selection';
export * from './waste';
export * from './hunt';
export * from './peak';
export * from './server';
export * from './reports';
export * from './watch';
