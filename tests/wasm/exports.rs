//! Exports the game's builds to `play.mjs`. WebAssembly has no files, so the save passes through one buffer.
#![expect(unsafe_code, reason = "exported names")]

#[path = "../examples/game/builds.rs"]
mod builds;
#[path = "../examples/game/plain.rs"]
mod plain;

use std::sync::Mutex;

static SAVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Gives the buffer this length, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(len: usize) -> *mut u8 {
    let mut save = SAVE.lock().unwrap();
    save.resize(len, 0);
    save.as_mut_ptr()
}

/// With headers, and in ordinary types.
const GAMES: [builds::Game<'_>; 2] = [(&builds::BUILDS, builds::check), (&plain::BUILDS, plain::check)];

/// Replaces the buffer with a new game that has passed every order of play here, and returns its length.
#[unsafe(no_mangle)]
pub extern "C" fn new_game(game: usize) -> usize {
    let mut save = SAVE.lock().unwrap();
    *save = if game == 0 {
        builds::new_game().unwrap().to_bytes()
    } else {
        dna_runtime::to_vec(&plain::new_game())
    }
    .unwrap();
    builds::every_order(GAMES[game], &save, &mut Vec::new()).unwrap();
    save.len()
}

/// Lets one build load, edit and save the buffer, and returns its new length.
#[unsafe(no_mangle)]
pub extern "C" fn play(game: usize, build: usize) -> usize {
    let mut save = SAVE.lock().unwrap();
    *save = GAMES[game].0[build](&save).unwrap();
    save.len()
}
