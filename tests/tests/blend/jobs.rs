//! The jobs of `dna-blend` on small files. `makesdna/cli/tests/studio` holds them against Blender.

use std::fs;
use std::path::{Path, PathBuf};

use dna_blend::{Blend, Edited, Remap};
use dna_runtime::{File, Result};
use makesdna_tests::blend_writer::{FLAVOURS, sample, shot, with_paths};
use makesdna_tests::json;
use serde_json::json;
use tempfile::TempDir;

/// A shot that links `Used` from a library, which links from the shot in turn.
fn project() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let write = |path: &str, bytes: &[u8]| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), bytes).unwrap();
    };
    ["film/maps/wood.png", "film/maps/used.png", "film/maps/other.png", "stock/sky.png"]
        .iter()
        .for_each(|path| write(path, path.as_bytes()));
    let (sky, used) = (root.join("stock/sky.png"), root.join("film/maps/used.png"));
    let own = [
        ("wood", r"//..\maps\wood.png"),
        ("sky", sky.to_str().unwrap()),
        ("lost", r"C:\Film\maps\other.png"),
        ("Linking", "Used@//../lib/lib.blend"),
        ("Round", "Back@//../lib/round.blend"),
    ];
    write("film/shots/shot.blend", &with_paths(&own));
    write(
        "film/lib/lib.blend",
        &with_paths(&[("Used", used.to_str().unwrap()), ("Other", "//../maps/other.png")]),
    );
    write("film/lib/round.blend", &with_paths(&[("Back", "wood@//../shots/shot.blend")]));
    (folder, root)
}

fn dependencies(path: &Path, root: &Path) -> Vec<String> {
    let rows = Blend::open(path).unwrap().dependencies().unwrap().into_iter();
    let line = |row: dna_blend::Dependency| {
        format!(
            "{}{} {}",
            if row.missing { "?" } else { "" },
            row.path.strip_prefix(root).unwrap_or(&row.path).display(),
            row.used_by.join(",")
        )
    };
    rows.map(line).collect()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[cfg(unix)]
#[test]
fn only_what_is_linked_counts_and_a_loop_ends() {
    let (_folder, root) = project();
    let shot = root.join("film/shots/shot.blend");
    let expected = [
        "?/c/Film/maps/other.png Image/lost",
        "film/lib/lib.blend Library/lib.blend",
        "film/lib/round.blend Library/round.blend",
        "film/maps/used.png Image/Used@lib.blend",
        "film/maps/wood.png Image/wood",
        "stock/sky.png Image/sky",
    ];
    assert_eq!(dependencies(&shot, &root), expected);

    fs::write(root.join("film/lib/lib.blend"), with_paths(&[("Other", "//a.png")])).unwrap();
    let findings = Blend::open(&shot).unwrap().check().unwrap();
    assert!(
        findings
            .iter()
            .any(|it| (it.kind, it.id.as_deref()) == ("missing-link", Some("Material/Used@lib.blend")))
    );
    fs::write(root.join("film/lib/lib.blend"), "version https://git-lfs.github.com/spec/v1").unwrap();
    assert_fails(Blend::open(&shot).unwrap().dependencies(), "git lfs pull");
}

#[cfg(unix)]
#[test]
fn a_pack_stands_alone_and_harms_nothing() -> Result<()> {
    let (_folder, root) = project();
    let (project, out) = (root.join("film"), root.join("out"));
    let bundle = Blend::open(project.join("shots/shot.blend"))?.pack(&project)?;
    assert_eq!((bundle.missing.len(), bundle.notices.len()), (1, 2), "{:?}", bundle.notices);
    assert_fails(bundle.write(&project, true, &mut || ()), "is one of the originals");

    fs::create_dir(&out)?;
    std::os::unix::fs::symlink(root.join("stock"), out.join("maps"))?;
    assert_fails(bundle.write(&out, true, &mut || ()), "symbolic link");
    assert_eq!((fs::read_dir(&out)?.count(), fs::read_dir(root.join("stock"))?.count()), (1, 1));
    fs::remove_file(out.join("maps"))?;
    (0..2).try_for_each(|_| bundle.write(&out, false, &mut || ()))?;
    fs::write(out.join("maps/wood.png"), "edited")?;
    assert_fails(bundle.write(&out, false, &mut || ()), "other contents");
    bundle.write(&out, true, &mut || ())?;
    assert_eq!(fs::read(out.join("maps/wood.png"))?, b"film/maps/wood.png");

    ["film", "stock"].iter().try_for_each(|folder| fs::remove_dir_all(root.join(folder)))?;
    let found = dependencies(&out.join("shots/shot.blend"), &out);
    assert!(found.len() == 6 && found[1..].iter().all(|line| !line.starts_with(['?', '/'])), "{found:?}");
    assert_eq!(
        json(File::open(out.join("shots/shot.blend"))?.select("Image[0].name")),
        r#""//..\\maps\\wood.png""#
    );
    assert_fails(Blend::open(out.join("shots/shot.blend"))?.pack(out.join("maps")), "not below");
    Ok(())
}

#[cfg(unix)]
#[test]
fn paths_are_remapped_by_whole_folders() -> Result<()> {
    let (_folder, root) = project();
    let shot = Blend::open(root.join("film/shots/shot.blend"))?;
    let paths = |steps: &[Remap]| {
        let file = shot.remap(steps).unwrap().file;
        ["wood", "lost"]
            .map(|name| file.get(&format!("Image[{name:?}].name")).unwrap().as_text().unwrap().into_owned())
    };
    let prefix = |from: &str, to: &str| Remap::Prefix(from.into(), to.into());
    assert_eq!(
        paths(&[prefix("//../maps/", "//tex"), prefix("c:/film", "/mnt/")]),
        ["//tex/wood.png", "/mnt/maps/other.png"]
    );
    assert_eq!(paths(&[prefix("//../maps", r"P:\tex"), prefix(r"P:\tex", "/no")])[0], r"P:\tex\wood.png");
    assert_eq!(paths(&[Remap::Moved(root.join("film/maps"), root.join("film/v2"))])[0], "//../v2/wood.png");
    assert_eq!(
        paths(&[Remap::Find(root.clone()), Remap::Relative(root.join("film"))]),
        ["//maps/wood.png", "//maps/other.png"]
    );
    let unmatched = shot.remap(&[prefix("//../ma", "//x")])?;
    assert!(unmatched.changes.is_empty() && unmatched.notices[0].contains("no path starts with"));
    assert_fails(shot.remap(&[prefix("//../maps", &"x".repeat(300))]), "does not fit");
    assert_fails(shot.remap(&[prefix("//../lib/round.blend", "//../lib/lib.blend")]), "open twice");

    fs::create_dir(root.join("stock/maps"))?;
    fs::write(root.join("stock/maps/other.png"), "another")?;
    let unsure = shot.remap(&[Remap::Find(root)])?;
    assert!(unsure.changes.is_empty() && unsure.notices[0].contains("could be"), "{:?}", unsure.notices);
    Ok(())
}

#[test]
fn a_stored_name_cannot_lead_out_of_the_folder() -> Result<()> {
    let names = [
        "packed://../../a.png",
        r"packed:C:\x\A.PNG",
        "packed:/etc/..",
        "packed://nul.txt",
        "packed://a_2.png",
    ];
    let rows: Vec<_> = ["a", "b", "../c", "d", "e"].into_iter().zip(names).collect();
    let (blend, folder) = (Blend::new(File::from_vec(with_paths(&rows))?, "a.blend")?, tempfile::tempdir()?);
    let bundle = blend.extract()?;
    let expected =
        ["a.png", "A_2.PNG", ".._c", "_nul.txt", "a_2_2.png"].map(|name| Path::new("textures").join(name));
    assert!(
        bundle.paths().eq(expected.iter().map(PathBuf::as_path).chain(["thumbnail.png".as_ref()])),
        "{:?}",
        Vec::from_iter(bundle.paths())
    );
    bundle.write(folder.path(), false, &mut || ())?;
    assert_eq!(fs::read(folder.path().join("textures/a.png"))?, b"//../../a.png");

    let (png, mut pixels) = (std::io::Cursor::new(fs::read(folder.path().join("thumbnail.png"))?), [0; 8]);
    png::Decoder::new(png).read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(&pixels, b"up!!down");
    Ok(())
}

fn shots() -> impl Iterator<Item = Blend> {
    FLAVOURS
        .into_iter()
        .map(|flavour| Blend::new(File::from_vec(shot(flavour)).unwrap(), "shot.blend").unwrap())
}

fn reopened(edited: Result<Edited>) -> Blend {
    Blend::new(edited.unwrap().file, "shot.blend").unwrap()
}

#[test]
fn properties_of_every_type_come_back_in_either_byte_order() -> Result<()> {
    let values = json!({
        "status": 2.5, "n": -7, "text": "é", "ints": [1, 2], "reals": [0.1, 2.0], "none": [], "raw": {"bytes": "00ff"},
        "rows": ["a", {"deep": {"x": [1]}}, [0.5]],
    });
    let changes: Vec<_> =
        values.as_object().unwrap().iter().map(|(key, value)| (key.clone(), Some(value.clone()))).collect();
    for shot in shots() {
        assert_eq!(json!(shot.properties("Object/Crate", false)?), json!({"status": "blocking"}));
        let set = reopened(shot.set_properties("Object/Crate", &changes));
        assert_eq!(json!(set.properties("Object/Crate", false)?), values);
        let retyped = shot.set_properties("Object/Crate", &[("status".into(), Some(json!(1.1)))])?;
        assert!(retyped.notices[0].contains("was a text"));
        let change = |key: &str, value| set.set_properties("Object/Crate", &[(key.into(), value)]);
        assert_eq!(
            reopened(change("status", Some(json!(4)))).properties("Object/Crate", false)?["status"],
            4.0
        );
        let without = reopened(change("rows", None));
        assert_eq!(without.file().blocks().len() + 7, set.file().blocks().len());
        assert_fails(change("n", Some(json!(1_u64 << 31))), "32 bits");
        assert_fails(change("n", Some(json!([1, "a"]))), "no list of both");
        assert_fails(change("statsu", None), "did you mean `status`");
        assert_fails(change("a name that is too long", Some(json!(1))), "does not fit");
    }
    Ok(())
}

#[test]
fn names_keep_blenders_rules() {
    for shot in shots() {
        assert_fails(shot.rename("Object/Flag", "Crate"), "Object/Crate has that name");
        assert_fails(shot.rename("Object/Flag", ""), "needs a name");
        assert_fails(shot.rename("Object/Flag", &"é".repeat(11)), "holds 21");
        assert_fails(shot.rename("Mesh/fox", "wolf"), "its data is in fox.blend");
        assert_fails(shot.rename("Flag", "a"), "as in `Object/Flag`");
        assert_fails(shot.rename("Object/Flga", "a"), "did you mean `Object/Flag`");
        assert!(reopened(shot.rename("object/Flag", "MAT_a/b@c")).ids().contains(&"Object/MAT_a/b@c".into()));
    }
}

#[test]
fn what_cannot_do_without_an_id_goes_with_it() {
    for shot in shots() {
        let left = reopened(shot.remove(&["Mesh/Ground", "Library/fox.blend"])).ids();
        assert_eq!(left, ["Scene/sh010", "Mesh/Rock", "Material/Wood"]);
        assert_fails(shot.remove(&["Scene/sh010"]), "the last scene");
    }
}

#[test]
fn append_refuses_another_version_and_numbers_a_taken_name() -> Result<()> {
    let film = Blend::new(
        File::from_vec(with_paths(&[("a", "//a.png"), ("b", "c@//lib.blend")]))?,
        "/film/shots/a.blend",
    )?;
    let source = Blend::new(film.file().clone(), "/film/b.blend")?;
    let both = Blend::new(film.append(&source, &["Material/a", "Material/b"])?.file, film.path())?;
    assert_eq!(json(both.file().select("Material[*].uses.id.name")), r#"["IMa", "MAc", "IMa.001", "MAc"]"#);
    assert_eq!(json(both.file().select("Image[*].name")), r#"["//a.png", "//../a.png"]"#);
    assert_eq!(json(both.file().select("Library[*].name")), r#"["//lib.blend", "//../lib.blend"]"#);
    assert_fails(film.append(&shots().last().unwrap(), &["Material/Wood"]), "save both with one Blender");
    Ok(())
}

#[test]
fn check_finds_loops_and_repeated_names() -> Result<()> {
    let findings = |bytes| -> Result<Vec<_>> {
        let all = Blend::new(File::from_vec(bytes)?, "a.blend")?.check()?.into_iter();
        Ok(all.map(|finding| format!("{} {}", finding.kind, finding.id.unwrap_or_default())).collect())
    };
    assert_eq!(findings(sample(FLAVOURS[3]))?, ["broken-list Object/Loop", "broken-pointer Object/Cube"]);
    let twice = with_paths(&[("a", "packed:a"), ("a", "packed:b")]);
    assert_eq!(findings(twice)?, ["duplicate-name Image/a", "duplicate-name Material/a"]);
    Ok(())
}
