//! A user's crate, built by Cargo.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use makesdna_tests::outside::{UserCrate, succeed};

const BUILD: &str = r#"fn main() -> Result<(), Box<dyn std::error::Error>> {
    makesdna::Builder::new().include_list("dna/includefiles.txt").generate()?;
    Ok(())
}"#;
const MAIN: &str = r#"#![deny(warnings)]
#![forbid(unsafe_code)]
mod dna { include!(concat!(env!("OUT_DIR"), "/dna.rs")); }

fn main() -> Result<(), dna_runtime::Error> {
    let sdna = dna_runtime::Sdna::from_data(dna::DNA_STR)?;
    assert_eq!(sdna.pointer_len(), size_of::<usize>());
    println!("power {}", dna::Light::default().power);
    Ok(())
}"#;

#[test]
fn a_users_crate_builds_once_and_again_only_when_a_header_changes() {
    let user = UserCrate::new("build-script-user");
    let header = |power: &str| {
        format!("#[repr(C)]\npub struct Light {{\n    #[dna(default = {power})]\n    pub power: f32,\n}}\n")
    };
    user.write("build.rs", BUILD);
    user.write("src/main.rs", MAIN);
    user.write("dna/includefiles.txt", "light.rs\n");
    user.write("dna/light.rs", header("10.0"));
    assert!(succeed(&mut user.cargo("run")).contains("power 10"));

    let second = succeed(&mut user.cargo("build --verbose"));
    assert!(second.contains("Fresh build-script-user") && !second.contains("Running"), "{second}");

    user.write("dna/light.rs", header("2.5"));
    assert!(succeed(&mut user.cargo("run")).contains("power 2.5"));

    let traced = succeed(user.cargo("build").env("DEBUG_SDNA", "2"));
    let log = traced.lines().find_map(|line| line.split_once("trace is in ")).expect(&traced).1;
    assert!(fs::read_to_string(log).unwrap().contains("\t|\t|\tfound type float (power |)\n"));

    user.write("dna/includefiles.txt", "light.rs\nmore.h\n");
    user.write("dna/more.h", "#if __has_include(\"late.h\")\n#error it has arrived\n#endif\n");
    succeed(&mut user.cargo("build"));
    assert!(succeed(&mut user.cargo("build --verbose")).contains("Fresh build-script-user"));
    user.write("dna/late.h", "");
    assert!(
        String::from_utf8(user.cargo("build").output().unwrap().stderr).unwrap().contains("it has arrived")
    );

    if cfg!(unix) {
        user.write("build.rs", BUILD.replace("include_list(\"dna/includefiles.txt", "source(\"odd"));
        user.write("odd/a\ncargo:rustc-cfg=injected\n#.h", "struct Light { float power; };");
        let refused = String::from_utf8(user.cargo("build").output().unwrap().stderr).unwrap();
        assert!(
            refused.contains("has a line end in it") && !refused.contains("\n  cargo:rustc-cfg"),
            "{refused}"
        );
        user.write("build.rs", BUILD);
    }

    user.write("dna/includefiles.txt", "light.rs\n");
    user.write("dna/light.rs", header("BRIGHT"));
    let failed = String::from_utf8(user.cargo("build").output().unwrap().stderr).unwrap();
    assert!(
        failed.contains("error: unknown constant `BRIGHT`\n") && failed.contains("light.rs:3:21"),
        "{failed}"
    );
}

#[test]
fn the_build_dependency_brings_at_most_16_crates_and_no_c() {
    let arguments = "tree --quiet --package makesdna --edges normal,build --prefix none";
    let tree = succeed(Command::new(env!("CARGO")).args(arguments.split(' ')));
    let crates: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains("syn") && crates.len() <= 16, "{crates:?}");
    assert!(
        crates.iter().all(|name| !["cc", "cmake"].contains(name) && !name.ends_with("-sys")),
        "{crates:?}"
    );
}
