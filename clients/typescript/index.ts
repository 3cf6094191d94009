// Throng's TypeScript SDK. docs/clients.md is its manual.
export { Account, AccountError, type Character, type SignIn } from './account';
export { Client, type ClientOptions } from './client';
export { Core, type CoreOptions, type State } from './core';
export type { Entity } from './entity';
export type { Box, Geometry } from './geometry';
export type { Step } from './prediction';
export type { Pose } from './track';
export type { AnySchema, Draft, Vec3 } from './types';
export type { Contract, Requirements } from './join';
