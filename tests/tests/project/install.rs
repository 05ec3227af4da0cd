//! Each package does its main job outside the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use makesdna_tests::blend_writer;
use makesdna_tests::outside::{UserCrate, succeed, workspace};

const PACKAGES: [&str; 6] =
    ["dna-derive", "dna-runtime", "makesdna", "dna-blend", "dna-headers", "makesdna-cli"];

const MAIN: &str = r#"
mod dna { include!(concat!(env!("OUT_DIR"), "/dna.rs")); }

#[derive(dna_runtime::Dna)]
struct Ship { name: String }

fn main() -> dna_runtime::Result<()> {
    let mut doc = dna_runtime::Document::new(dna::schema());
    doc.alloc(dna::Light { power: 2.5 });
    doc.save("light.sdna")?;
    dna_runtime::save("ship.sdna", &Ship { name: "Heron".into() })?;
    let motion = dna_headers::vmd::Motion::open("small.vmd")?;
    println!("{} keys, {} IDs", motion.bones.len(), dna_blend::Blend::open("a.blend")?.ids().len());
    Ok(())
}"#;

/// `source` is what Cargo.toml says of each package, and `install` what `cargo install` is told.
fn use_every_package(user: &UserCrate, source: &str, patch: &str, install: impl FnOnce(&mut Command)) {
    user.write(
        "Cargo.toml",
        format!(
            "[package]\nname = \"installed\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n\
             [build-dependencies]\nmakesdna = {{ {source} }}\n\
             [dependencies]\ndna-runtime = {{ {source}, features = [\"derive\"] }}\n\
             dna-blend = {{ {source} }}\ndna-headers = {{ {source} }}\n"
        ),
    );
    user.write(".cargo/config.toml", patch);
    user.write("build.rs", r#"fn main() { makesdna::Builder::new().header("a.h").generate().unwrap(); }"#);
    user.write("a.h", "struct Light { float power; };");
    user.write("src/main.rs", MAIN);
    user.write("small.vmd", include_bytes!("../../fixtures/vmd/small.vmd"));
    user.write("a.blend", blend_writer::sample(blend_writer::FLAVOURS[0]));
    assert!(succeed(&mut user.cargo("run --quiet")).contains("5 keys, 4 IDs"));

    let mut cargo = user.cargo("install --debug --config profile.dev.debug=false --root .");
    install(&mut cargo);
    succeed(&mut cargo);
    let get = |arguments: [&str; 2]| {
        succeed(
            Command::new(user.path().join("bin/makesdna"))
                .current_dir(user.path())
                .arg("get")
                .args(arguments),
        )
    };
    assert_eq!(get(["light.sdna", "Light[0].power"]), "2.5\n");
    assert_eq!(get(["ship.sdna", "Ship[0].name"]), "\"Heron\"\n");
}

#[test]
#[ignore = "builds every package again, from what is committed"]
fn from_a_git_url() {
    let url = format!("file://{}", workspace().display());
    use_every_package(&UserCrate::new("installed"), &format!("git = {url:?}"), "", |cargo| {
        cargo.args(["--locked", "--git", &url, "makesdna-cli"]);
    });
}

#[test]
#[ignore = "builds every package again"]
fn from_the_package_archives() {
    let (user, unpacked) = (UserCrate::new("installed"), tempfile::tempdir().unwrap());
    let folder = |name: &str| unpacked.path().join(format!("{name}-{}", env!("CARGO_PKG_VERSION")));
    let mut package = user.cargo("package --no-verify --allow-dirty --target-dir");
    package.arg(unpacked.path()).current_dir(workspace());
    succeed(package.args(PACKAGES.iter().flat_map(|name| ["--package", name])));

    let mut patch = String::from("[patch.crates-io]\n");
    for name in PACKAGES {
        let archive = format!("package/{name}-{}.crate", env!("CARGO_PKG_VERSION"));
        succeed(Command::new("tar").current_dir(unpacked.path()).args(["xf", &archive]));
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(fs::read(folder(name).join(file)).is_ok_and(|text| text.len() > 100), "{name}: {file}");
        }
        patch += &format!("{name} = {{ path = {:?} }}\n", folder(name));
    }
    let config = user.path().join(Path::new(".cargo/config.toml"));
    use_every_package(&user, &format!("version = {:?}", env!("CARGO_PKG_VERSION")), &patch, |cargo| {
        cargo.arg("--config").arg(config).arg("--path").arg(folder("makesdna-cli"));
    });
}
