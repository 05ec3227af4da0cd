//! Today's command beside the released one, which `.ci/promises` builds. `MAKESDNA_RELEASED` is its path.

use std::path::Path;
use std::process::Command;

use dna_headers::dna;
use dna_runtime::Document;
use dna_runtime::document::SaveOptions;
use dna_runtime::file::Compression;
use makesdna_tests::outside::{succeed, workspace};
use serde_json::Value;

/// The released command, and today's.
fn programs() -> [String; 2] {
    [std::env::var("MAKESDNA_RELEASED").expect("MAKESDNA_RELEASED"), env!("CARGO_BIN_EXE_makesdna").into()]
}

#[track_caller]
fn printed(program: &str, folder: &Path, line: &str) -> String {
    let output = Command::new(program).current_dir(folder).args(line.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{program} {line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn samples() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let sources =
        ["tests/fixtures", "tests/examples/game", "dna-headers/dna"].map(|path| workspace().join(path));
    succeed(Command::new("cp").arg("-r").args(sources).arg(folder.path()));
    folder
}

/// Whether `new` has all that `old` has. An object may have gained keys, and a `detail` is a sentence for people.
fn includes(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old.iter().all(|(key, old)| {
            new.get(key).is_some_and(|new| key == "detail" && new.is_string() || includes(new, old))
        }),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| includes(new, old))
        }
        _ => new == old,
    }
}

#[track_caller]
fn assert_same_json(folder: &Path, line: &str) {
    let [old, new] =
        programs().map(|program| serde_json::from_str::<Value>(&printed(&program, folder, line)).unwrap());
    assert!(includes(&new, &old), "{line}\nreleased: {old}\ntoday: {new}");
}

#[test]
#[ignore = "needs MAKESDNA_RELEASED"]
fn the_release_opens_what_is_written_today() -> dna_runtime::Result<()> {
    let (samples, [old, new]) = (samples(), programs());
    let folder = samples.path();

    let mut doc = Document::new(dna::schema());
    let (notes, falloff) = (doc.alloc_text("key"), doc.alloc_array(&[1.0_f32, 0.5]));
    let light = doc.alloc(dna::Light { notes, falloff, ..Default::default() });
    doc.set_root(light);
    let plain = SaveOptions::new;
    let foreign = plain().pointer_size(dna_runtime::PointerSize::Four).endian(dna_runtime::Endian::Big);
    for options in [plain(), plain().compression(Compression::Zstd), foreign] {
        doc.save_with(folder.join("a.sdna"), options)?;
        assert_eq!(printed(&old, folder, "get a.sdna Light[0].falloff[1]"), "0.5\n");
        assert_same_json(folder, "dump a.sdna");
    }
    printed(&new, folder, "set fixtures/format1_be32_zstd.sdna Save[0].gold=77 -o a.sdna");
    assert_eq!(printed(&old, folder, "get a.sdna Save[0].gold"), "77\n");

    printed(&new, folder, "generate dna --emit json,bin --out made");
    for schema in ["made/dna.json", "made/dna.bin"] {
        assert_same_json(folder, &format!("inspect {schema} --json"));
    }
    assert_eq!(printed(&old, folder, "diff made/dna.json dna"), "no changes\n");

    for form in ["json", "csv"] {
        printed(&new, folder, &format!("vmd convert fixtures/vmd/format1.vmd a.{form}"));
        printed(&old, folder, &format!("vmd convert a.{form} a.vmd"));
        assert_eq!(
            std::fs::read(folder.join("a.vmd"))?,
            std::fs::read(folder.join("fixtures/vmd/format1.vmd"))?
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs MAKESDNA_RELEASED"]
fn json_keeps_every_released_key_and_value() {
    let folder = samples();
    for line in [
        "inspect dna --json",
        "inspect fixtures/format1.dna.json --json",
        "diff game/v1.rs game/v3.rs --json",
        "ls fixtures/scene.sdna fixtures/format1_be32_zstd.sdna --json",
        "get fixtures/scene.sdna Object[*]",
        "dump fixtures/scene.sdna",
        "vmd info fixtures/vmd/small.vmd --json",
        "vmd sample fixtures/vmd/small.vmd --frame 7",
    ] {
        assert_same_json(folder.path(), line);
    }
}

#[test]
#[ignore = "needs MAKESDNA_RELEASED"]
fn every_released_command_keeps_its_flags() {
    let (mut commands, mut count) = (vec![String::new()], 0);
    while let Some(command) = commands.pop() {
        let [old, new] =
            programs().map(|program| printed(&program, Path::new("."), &format!("{command} --help")));
        let flags = |help: &str| -> Vec<String> {
            let rows = help.lines().filter(|line| line.trim_start().starts_with('-'));
            let words = rows.flat_map(|row| row.split_whitespace().take_while(|word| word.starts_with('-')));
            words.map(|word| word.trim_end_matches([',', '.']).into()).collect()
        };
        for flag in flags(&old) {
            assert!(flags(&new).contains(&flag), "{command} has lost {flag}");
            count += 1;
        }
        let rows = old.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = rows.map_while(|row| row.split_whitespace().next()).filter(|name| *name != "help");
        commands.extend(names.map(|name| format!("{command} {name}")));
    }
    assert!(count > 100, "{count}");
}
