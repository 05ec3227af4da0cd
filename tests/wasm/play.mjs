// @ts-check
// node play.mjs MODULE GAME FILE [BUILD]: lets a build play the save in FILE, or without one starts a new game there.
import { readFileSync, writeFileSync } from "node:fs";

/**
 * @typedef {object} Game
 * @property {WebAssembly.Memory} memory
 * @property {(len: number) => number} buffer
 * @property {(game: number) => number} new_game
 * @property {(game: number, build: number) => number} play
 */

const [module, kind, file, build] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const game = /** @type {Game} */ (/** @type {unknown} */ (instance.exports));

/**
 * @param {number} len
 * @returns {Uint8Array}
 */
function buffer(len) {
  // First, because growing the memory detaches its old view.
  const address = game.buffer(len);
  return new Uint8Array(game.memory.buffer, address, len);
}

if (build !== undefined) {
  const save = readFileSync(file);
  buffer(save.length).set(save);
}
writeFileSync(file, buffer(build === undefined ? game.new_game(Number(kind)) : game.play(Number(kind), Number(build))));
