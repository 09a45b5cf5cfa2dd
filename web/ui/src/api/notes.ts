import { type Place, placeRoute } from './files';
import { call, getList } from './http';
import { repoRoute } from './repos';

export interface Comment {
  id: string;
  author: string;
  time: string;
  text: string;
  edited?: string;
}

export interface Notes {
  tags: string[];
  description: string;
  /** Of the description. */
  version: number;
  comments: Comment[];
}

export interface NotesChange {
  description?: string;
  version?: number;
  add_tags?: string[];
  remove_tags?: string[];
}

export interface Tag {
  name: string;
  paths: string[];
}

export const getNotes = (place: Place) =>
  call<Notes>('GET', placeRoute('notes', place), { query: { ref: place.ref } });

export const changeNotes = (place: Place, json: NotesChange) =>
  call<Notes>('PATCH', placeRoute('notes', place), { query: { ref: place.ref }, json });

export const addComment = (place: Place, text: string) =>
  call('POST', placeRoute('comments', place), { query: { ref: place.ref }, json: { text } });

export const editComment = (place: Place, id: string, text: string) =>
  call('PATCH', placeRoute('comments', place), { query: { ref: place.ref, id }, json: { text } });

export const deleteComment = (place: Place, id: string) =>
  call('DELETE', placeRoute('comments', place), { query: { ref: place.ref, id } });

/** The tags in use under a folder. */
export const listTags = (place: Place) =>
  getList<Tag>(`${repoRoute(place)}/tags`, 'tags', { ref: place.ref, path: place.path || undefined });
