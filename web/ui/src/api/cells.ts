import { call, getList, route } from './http';

export interface Cell {
  name: string;
  id: string;
  nodes: { name: string; url: string; version: string }[];
  self: boolean;
  up: boolean;
  unknown: boolean;
  completed: boolean;
  ignored: boolean;
  tenants: number;
}

interface Survey {
  cells: Cell[];
  conflicts: { tenant: string; cells: string[] }[];
  shared_sign_on: boolean;
}

export const listCells = () => call<Survey>('GET', 'cells');

export const listCellTenants = (cell: string) =>
  getList<{ name: string; state: string }>(route`cells/${cell}/tenants`, 'tenants');

export const forgetCell = (id: string) => call('DELETE', route`cells/${id}`);
