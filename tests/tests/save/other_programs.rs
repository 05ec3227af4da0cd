//! Files that pass through programs which `cargo test` does not need. CI installs them and runs these.

use std::fs;
use std::process::Command;

use dna_runtime::{Document, File, Result};
use makesdna_tests::outside::succeed;

use crate::builds::{BUILDS, Game, check, new_game};
use crate::plain;

makesdna_tests::generated!(blend);

#[test]
#[ignore = "needs Node, and GAME_WASM set to the wasm32 build of tests/wasm; CI runs it"]
fn a_32_bit_build_exchanges_files_with_this_one() -> Result<()> {
    let (folder, module) = (tempfile::tempdir()?, std::env::var("GAME_WASM").expect("GAME_WASM is not set"));
    let path = folder.path().join("a.sdna");
    let in_wasm = |game: usize, build: Option<usize>| {
        succeed(
            Command::new("node")
                .args(["wasm/play.mjs", &module, &game.to_string()])
                .arg(&path)
                .args(build.map(|build| build.to_string())),
        );
        assert_eq!(File::open(&path)?.schema().pointer_len(), 4);
        Ok::<_, dna_runtime::Error>(fs::read(&path)?)
    };
    let games: [(Game<'_>, _); 2] = [
        ((&BUILDS, check), new_game()?.to_bytes()?),
        ((&plain::BUILDS, plain::check), dna_runtime::to_vec(&plain::new_game())?),
    ];
    assert_eq!(in_wasm(1, None)?, games[1].1);
    for (game, ((builds, check), own)) in games.into_iter().enumerate() {
        for mut bytes in [in_wasm(game, None)?, own] {
            let mut played = Vec::new();
            for (there, here) in [(0, 2), (2, 1), (1, 0)] {
                fs::write(&path, &bytes)?;
                bytes = builds[here](&in_wasm(game, Some(there))?)?;
                played.extend([there, here]);
                check(&bytes, &played)?;
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs `blender`; CI runs it"]
fn blender_sees_what_we_patched() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let blender = |script: &str| {
        let arguments = ["--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"];
        succeed(
            Command::new("blender")
                .current_dir(folder.path())
                .args(arguments)
                .arg(format!("import bpy, os; path = os.path.abspath('a.blend'); {script}")),
        )
    };
    for compress in ["False", "True"] {
        blender(&format!("bpy.ops.wm.save_as_mainfile(filepath=path, compress={compress})"));
        let path = folder.path().join("a.blend");
        let mut doc = Document::open(&path, blend::schema())?;
        for object in doc.all::<blend::Object>()? {
            doc.get_mut(object)?.loc[0] = 4.5;
        }
        doc.save(&path)?;
        let mut file = File::open(&path)?;
        file.set("Object[\"Cube\"].loc[2]", -2)?;
        file.save(&path)?;
        let seen = blender(
            "bpy.ops.wm.open_mainfile(filepath=path); print('seen', tuple(bpy.data.objects['Cube'].location))",
        );
        assert!(seen.contains("seen (4.5, 0.0, -2.0)"), "{seen}");
    }
    Ok(())
}

#[test]
fn files_and_documents_cross_threads_and_catch_unwind() -> Result<()> {
    fn shared<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(value: T) -> T {
        value
    }
    let bytes = crate::builds::new_game()?.to_bytes()?;
    let file = shared(dna_runtime::File::from_bytes(&bytes)?);
    let doc = shared(dna_runtime::Document::from_file(file, crate::builds::v1::schema())?);
    assert!(std::panic::catch_unwind(|| doc.root::<crate::builds::v1::Save>().is_ok()).unwrap());
    Ok(())
}
