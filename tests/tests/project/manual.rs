//! The examples that are no doctests are built here, and every link leads somewhere.
//!
//! The shell examples need files from Blender, so the command's `studio` test runs those.

use std::fs;

use makesdna::Builder;
use makesdna_tests::manual::{examples, pages};
use makesdna_tests::outside::{UserCrate, succeed, workspace};

#[test]
fn every_header_is_accepted_and_the_code_beside_it_runs() {
    let (user, examples) = (UserCrate::new("manual-user"), examples());
    let find = |words: &str| &examples.iter().find(|example| example.code.contains(words)).expect(words).code;
    let beside = ["tile.set_layer", "fn to_radians"];
    // The page on RNA is one crate, which has its own test.
    for example in examples
        .iter()
        .filter(|example| matches!(&*example.language, "rust,ignore" | "c") && example.page != "docs/rna.md")
    {
        let name = if example.language == "c" { "a.h" } else { "a.rs" };
        if !beside.iter().any(|words| example.code.contains(words)) {
            let dna = Builder::new().header_text(name, &example.code).load().expect(&example.page);
            assert!(dna.warnings().is_empty(), "{}", example.page);
        }
    }
    for (path, words) in [
        ("dna/light.rs", "// dna/light.rs"),
        ("src/main.rs", "// src/main.rs"),
        ("tile.h", "struct Tile"),
        ("angle.rs", "pub angle: f32"),
    ] {
        user.write(path, find(words));
    }
    let more = r#"    for name in ["tile.h", "angle.rs"] {
        makesdna::Builder::new().header(name).out_dir(format!("{}/{name}", std::env::var("OUT_DIR").unwrap())).generate()?;
    }
    Ok(())"#;
    user.write("build.rs", find("// build.rs").replace("    Ok(())", more));
    let tile = format!(
        r#"include!(concat!(env!("OUT_DIR"), "/tile.h/dna.rs")); fn main() {{ let mut tile = Tile::default(); {} assert_eq!((tile.layer(), gold), (5, 0)); }}"#,
        find(beside[0])
    );
    user.write(
        "src/bin/tile.rs",
        tile + &find(beside[1]).replace("/dna.rs", "/angle.rs/dna.rs").replace("mod dna", "mod angle"),
    );
    succeed(&mut user.cargo("run --bin tile"));
    succeed(&mut user.cargo("run --bin manual-user"));
    let saved = dna_runtime::File::open(user.path().join("scene.sdna")).unwrap();
    assert_eq!(saved.get("Light[0].power").unwrap().as_f64().unwrap(), 20.0);
}

fn anchor(heading: &str) -> String {
    heading
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-")
        .replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

fn links(text: &str) -> impl Iterator<Item = &str> {
    let prose = text.split('`').step_by(2);
    prose
        .flat_map(|prose| prose.split("](").skip(1))
        .filter_map(|rest| rest.split(')').next())
        .filter(|link| !link.starts_with("http"))
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    for (page, text) in pages() {
        for link in links(&text) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() {
                workspace().join(&page)
            } else {
                workspace().join(&page).with_file_name(file)
            };
            let target =
                String::from_utf8_lossy(&fs::read(path).unwrap_or_else(|_| panic!("{page}: {link}")))
                    .into_owned();
            assert!(
                heading.is_empty()
                    || target.lines().any(|line| line.starts_with('#') && anchor(line) == heading),
                "{page}: {link}"
            );
        }
    }
}

#[test]
fn a_packaged_readme_links_to_nothing_that_its_archive_lacks() {
    for package in [
        "dna-runtime",
        "dna-runtime/blend",
        "dna-runtime/derive",
        "makesdna",
        "makesdna/cli",
        "makesdna/python",
        "dna-headers",
    ] {
        let folder = workspace().join(package);
        let text = fs::read_to_string(folder.join("README.md")).unwrap();
        assert!(links(&text).all(|link| !link.contains("..") && folder.join(link).is_file()), "{package}");
        assert!(
            !fs::read_to_string(folder.join("Cargo.toml")).unwrap().contains("readme.workspace"),
            "{package}"
        );
    }
}
