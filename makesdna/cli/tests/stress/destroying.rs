//! No command costs its user a file.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use makesdna_tests::blend_writer::{FLAVOURS, shot, with_paths};

use crate::Folder;
use crate::inputs::{RUST_STRUCT, bones, mesh};

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let motion = bones([("センター".into(), 0), ("センター".into(), 5)]);
    let files = [
        ("dna.rs", RUST_STRUCT.into()),
        ("a.h", "struct A { int a; };\n".into()),
        ("a.blend", shot(FLAVOURS[1])),
        ("a.blend1", shot(FLAVOURS[1])),
        ("a.vmd", motion.clone()),
        ("a_1.vmd", motion),
        ("map.csv", "センター,center\n".into()),
        ("a.pmx", makesdna_tests::rig::pmx()),
    ];
    let folder = Folder::with(files.clone());
    folder
        .run("ln a.blend hard.html && ln -s a.vmd soft.svg && ln -s a.vmd soft.json && ln a.pmx hard.glb", 0);
    for command in [
        "generate dna.rs --out .",
        "generate a.h --out g --depfile a.h",
        "inspect a.blend --html a.blend",
        "inspect a.blend --html hard.html",
        "inspect . --html a.h",
        "blend recover a.blend -o ./a.blend",
        "blend append a.blend a.blend1 Mesh/Rock --in-place",
        "vmd plot a.vmd --bone センター -o soft.svg",
        "vmd convert a.vmd soft.json",
        "vmd convert a.vmd a.vmd --frame 2",
        "vmd convert a.vmd a.vmd --recover",
        "vmd rename a.vmd --map map.csv -o map.csv",
        "vmd split a_1.vmd -o a.vmd",
        "vmd export a.vmd --model a.pmx -o hard.glb",
    ] {
        folder.write("dna.rs", if command.starts_with("inspect .") { "" } else { RUST_STRUCT });
        folder.says(&format!("makesdna {command}"), 2, "would replace the input");
        files[1..].iter().for_each(|(name, bytes)| assert!(folder.read(name) == *bytes, "{command}"));
    }
    folder.run(
        "makesdna set a.blend 'Mesh[0].id.name=MEb' -o a.blend && makesdna vmd trim a.vmd --to 3 -o a.vmd",
        0,
    );
}

#[test]
fn a_folder_can_take_its_own_output() {
    let folder = Folder::with([("a.h", "struct A { int a; };\n")]);
    folder.run("makesdna generate . --out . --emit rust,c", 0);
    folder.says("makesdna generate . --out . --emit rust,c", 0, "unchanged ./dna.rs");
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = Folder::with([("a.blend", mesh(1))]);
    folder.says("chmod 444 a.blend && makesdna set a.blend 'Mesh[0].id.name=MEb' -o a.blend", 2, "read-only");
}

fn temporaries(folder: &Folder) -> usize {
    let names = std::fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.as_encoded_bytes().ends_with(b".tmp")).count()
}

/// Starts a command that writes for seconds, and waits until it has begun to.
fn writing(folder: &Folder, command: &str) -> Child {
    let mut child = folder.shell(&format!("exec makesdna {command}")).stderr(Stdio::piped()).spawn().unwrap();
    while temporaries(folder) == 0 {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it was seen writing");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child
}

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

#[test]
fn an_interrupted_command_leaves_no_temporary_file() {
    let folder = Folder::with([
        ("a.vmd", bones((0..50_000).map(|frame| ("a".into(), frame)))),
        ("a.json", "old".into()),
    ]);
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let mut child = writing(&folder, "vmd convert a.vmd a.json");
        signal(&child, name);
        assert_eq!(
            (child.wait().unwrap().signal(), temporaries(&folder), folder.text("a.json")),
            (Some(number), 0, "old".into())
        );
    }
}

#[test]
fn an_edit_does_not_lose_what_another_program_wrote_meanwhile() {
    let folder = Folder::with([("a.vmd", bones((0..20_000).map(|frame| ("a".into(), frame))))]);
    for change in ["echo theirs > a.json", "echo theirs > b && mv b a.json"] {
        folder.run("makesdna vmd convert a.vmd a.json", 0);
        let child = writing(&folder, "vmd rename a.json a=b -o a.json");
        signal(&child, "STOP");
        folder.run(change, 0);
        signal(&child, "CONT");
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("another program has changed it"));
        assert_eq!(
            (output.status.code(), folder.text("a.json"), temporaries(&folder)),
            (Some(2), "theirs\n".into(), 0)
        );
    }
}

#[test]
fn of_edits_at_one_time_each_is_kept_or_fails() {
    let folder = Folder::with([("a.blend", mesh(16))]);
    let edit = |vertex| {
        folder
            .shell(&format!("makesdna set a.blend 'Mesh[0].mvert[{vertex}].flag=1' -o a.blend"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<_> = (0..16).map(edit).collect();
    let succeeded: Vec<_> =
        children.into_iter().map(|mut child| u8::from(child.wait().unwrap().success())).collect();
    assert_eq!(
        folder.run("makesdna get a.blend 'Mesh[0].mvert[*].flag'", 0).trim(),
        format!("{succeeded:?}")
    );
    assert!(succeeded.contains(&1));
}

#[test]
fn a_pipe_is_told_by_its_first_bytes_and_passed_over_in_a_folder() {
    let folder = Folder::with([
        ("a.blend", mesh(1)),
        ("a.vmd", bones([("a".into(), 7)])),
        ("a.h", "struct A { int a; };".into()),
    ]);
    folder.says("cat a.blend | makesdna inspect /dev/stdin", 0, "struct MVert");
    folder.says("cat a.blend | makesdna diff /dev/stdin a.blend", 0, "no changes");
    folder.says("cat a.vmd | makesdna get /dev/stdin 'VmdBoneFrame[0].frame'", 0, "7");
    folder.says("makesdna inspect a.h --json | makesdna inspect /dev/stdin", 0, "struct A");
    folder.says("mkfifo x.h x.blend && timeout 60 makesdna inspect .", 0, "struct A");
    folder.says("timeout 60 makesdna ls .", 0, "a.blend");
    folder.says("makesdna inspect /dev/zero", 2, "a pipe");
}

/// Two shots that link a material, which has a texture.
fn project() -> Folder {
    let shot = with_paths(&[("m", "wood@//../lib.blend")]);
    Folder::with([
        ("lib.blend", with_paths(&[("wood", "//wood.png")])),
        ("wood.png", "pixels".into()),
        ("shots/a.blend", shot.clone()),
        ("volume/b.blend", shot),
    ])
}

#[test]
fn no_output_replaces_a_library_or_a_texture_of_the_input() {
    let folder = project();
    for target in ["lib.blend", "wood.png"] {
        for job in [
            "blend remap shots/a.blend --absolute",
            "blend rm shots/a.blend Material/m",
            "set shots/a.blend 'Material[0].id.flag=0'",
        ] {
            folder.says(&format!("makesdna {job} -o {target}"), 2, "would replace the input");
        }
    }
    folder.says("makesdna inspect shots/a.blend --html lib.blend", 2, "names a data file");
}

#[test]
fn a_rename_reaches_linked_folders_and_outlives_its_reader() {
    let folder = project();
    folder.run("mkdir top && ln -s ../shots top/one && ln -s ../volume top/two && ln -s ../volume top/same && ln -s . top/loop && ln -s gone top/unmounted", 0);
    folder.says("makesdna ls top", 0, "top/unmounted is a link to nothing");
    folder.says("makesdna ls top | grep -c Blender", 0, "2");
    folder.run("rm -r top && ln -s ../volume shots/more && cp shots/a.blend shots/c.blend", 0);
    folder.write("volume/b.blend", with_paths(&[("m", "wood@//../../lib.blend")]));
    let mut rename =
        folder.shell("makesdna blend rename lib.blend Material/wood oak --in-place --linked-from shots");
    assert!(rename.stdout(closed_pipe()).status().unwrap().success());
    folder.says("makesdna ls lib.blend shots | grep -c oak", 0, "4");
}

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn a_closed_pipe_does_not_turn_a_failed_check_into_a_pass() {
    let folder = project();
    folder.run("rm wood.png", 0);
    for (line, status) in [("blend deps shots --check", 1), ("blend check shots", 1), ("dump lib.blend", 0)] {
        let ended = folder.shell(&format!("makesdna {line}")).stdout(closed_pipe()).output().unwrap();
        assert_eq!(ended.status.code(), Some(status), "{line}");
    }
}

#[test]
fn a_limit_on_file_size_is_an_error_that_leaves_nothing() {
    let folder = Folder::with([("a.blend", mesh(10_000))]);
    folder.says("ulimit -f 10 && makesdna set a.blend 'Mesh[0].id.name=MEb' -o a.blend", 2, "File too large");
    assert!(temporaries(&folder) == 0 && folder.read("a.blend") == mesh(10_000));
}
