import { promises } from "./fs.js";

export const readFile = promises.readFile;
export const readdir = promises.readdir;
export const writeFile = promises.writeFile;
export const appendFile = promises.appendFile;
export const access = promises.access;
