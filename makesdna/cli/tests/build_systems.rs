//! The command as Make, Ninja and build scripts run it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, SystemTime};

const PROGRAM: &str = env!("CARGO_BIN_EXE_makesdna");

fn makesdna(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder).args(arguments.split(' '));
    command
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn an_output_that_is_an_input_is_refused_under_any_name() {
    let (folder, header) = (tempfile::tempdir().unwrap(), "#[repr(C)] struct A { a: u8 }");
    fs::write(folder.path().join("dna.rs"), header).unwrap();
    fs::create_dir(folder.path().join("out")).unwrap();
    fs::hard_link(folder.path().join("dna.rs"), folder.path().join("out/dna.bin")).unwrap();
    for arguments in [
        "generate dna.rs --out .",
        "generate dna.rs --out out",
        "generate dna.rs --out new --depfile ./dna.rs",
    ] {
        let output = makesdna(folder.path(), arguments).output().unwrap();
        assert!(
            output.status.code() == Some(2) && text(&output.stderr).contains("would replace the input"),
            "{arguments}"
        );
        assert_eq!(fs::read_to_string(folder.path().join("dna.rs")).unwrap(), header);
    }
}

#[test]
fn neither_cargo_lines_nor_the_trace_mix_into_json() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.h"), "struct A { int a; };\nstruct B {\n  unsigned b;\n};").unwrap();
    let mut command = makesdna(folder.path(), "inspect a.h --json --debug 3 --struct B");
    let Output { stdout, stderr, .. } =
        command.env("OUT_DIR", "out").env("CARGO_CFG_TARGET_POINTER_WIDTH", "32").output().unwrap();
    let json: serde_json::Value = serde_json::from_slice(&stdout).unwrap();
    assert_eq!(
        (&json["structs"][0]["name"], &json["pointer_size"]),
        (&"B".into(), &size_of::<usize>().into())
    );
    let trace = text(&stderr);
    assert!(
        trace.contains("detected struct B at a.h:2\n")
            && trace.contains("4 b at a.h:3\n")
            && !trace.contains("struct A"),
        "{trace}"
    );
}

#[test]
#[ignore = "needs `make` and `ninja`; CI runs it"]
fn make_and_ninja_run_again_exactly_when_an_input_changes_or_arrives() {
    let command = format!("{PROGRAM} --depfile out/dna.d out/dna.c src/");
    let tools = [
        ("make", "Makefile", format!("out/dna.c:\n\t{command}\n-include out/dna.d\n")),
        (
            "ninja",
            "build.ninja",
            format!(
                "rule dna\n  command = {command}\n  description = {command}\n  depfile = out/dna.d\nbuild out/dna.c: dna\n"
            ),
        ),
    ];
    for (tool, file, rules) in tools {
        let folder = tempfile::Builder::new().prefix("a b#c$d:e%f=g(h)").tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        fs::create_dir_all(folder.path().join("src/options")).unwrap();
        write(file, &rules);
        write("src/includefiles.txt", "a.h");
        write(
            "src/a.h",
            "struct A { int a;\n#if __has_include(\"options/more.h\")\n#include \"options/more.h\"\n#endif\n};",
        );
        let runs = || {
            let output = Command::new(tool).current_dir(folder.path()).output().unwrap();
            assert!(output.status.success(), "{tool}: {}", text(&output.stderr));
            // File times are coarse, so what follows must wait to be newer.
            let written = fs::metadata(folder.path().join("out/dna.c")).unwrap().modified().unwrap();
            std::thread::sleep(
                (written + Duration::from_millis(50)).duration_since(SystemTime::now()).unwrap_or_default(),
            );
            text(&output.stdout).contains("--depfile")
        };
        assert_eq!([runs(), runs()], [true, false], "{tool}");
        for more in ["int b;", "int c;"] {
            write("src/options/more.h", more);
            assert_eq!([runs(), runs()], [true, false], "{tool}: {more}");
        }
    }
}
