//! `inspect --html`: the file that it writes, and what a browser makes of it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const MARKUP: &str = "</script><!--<script><img src=x onerror=alert(1)> {script} &amp; \"#%";

const SCENE: &str = "
struct Vec { float x, y; };
/** A thing in the scene. */
struct Object { struct Object *parent; struct Vec loc; char name[1000]; char kind; int flag; };
struct Scene { struct Object *camera; };
enum Mask : uint64_t { ALL = 0xffffffffffffffff };
struct Layer { enum Mask mask; };
";

/// Names that no header could declare, but that a file can hold.
fn hostile_schema() -> String {
    let member = |name, ty| json!({ "name": name, "declarator": name, "type": ty, "doc": MARKUP });
    json!({
        "format": 1, "pointer_size": 8, "endian": "little", "primitives": ["char", "int", "void"], "enums": [],
        "structs": [
            { "name": MARKUP, "size": 4, "align": 4, "doc": MARKUP, "members": [member("__proto__", "int")] },
            { "name": "__proto__", "size": 4, "align": 4, "members": [member("constructor", MARKUP)] },
            { "name": "ListBase", "size": 16, "align": 8, "members": [
                { "name": "first", "declarator": "*first", "type": "void" },
                { "name": "last", "declarator": "*last", "type": "void" },
            ] },
        ],
    })
    .to_string()
}

fn page(file_name: &str, schema: &str, options: &[&str]) -> String {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(file_name), schema).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_makesdna"))
        .current_dir(&folder)
        .args(["inspect", file_name, "--html", "page.html"])
        .args(options)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::read_to_string(folder.path().join("page.html")).unwrap()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no `{start}` in {text}"));
    rest.split_once(end).unwrap().0
}

fn embedded_json(page: &str) -> &str {
    between(page, r#"type="application/json">"#, "</script>")
}

#[test]
fn untrusted_text_is_kept_whole_and_only_inside_the_data() {
    let hostile = page("dna.json", &hostile_schema(), &[]);
    let data = embedded_json(&hostile);
    assert!(!data.contains('<'), "{data}");
    let first = &serde_json::from_str::<Value>(data).unwrap()["dna"]["structs"][0];
    assert_eq!([&first["name"], &first["doc"], &first["members"][0]["doc"]], [MARKUP; 3]);
    let plain = page("scene.h", SCENE, &[]);
    assert_eq!(hostile.replace(data, ""), plain.replace(embedded_json(&plain), ""));
}

#[test]
fn struct_option_limits_the_page() {
    let page = page("scene.h", SCENE, &["--struct", "Scene,Vec"]);
    let data: Value = serde_json::from_str(embedded_json(&page)).unwrap();
    let names: Vec<_> =
        data["dna"]["structs"].as_array().unwrap().iter().map(|entry| &entry["name"]).collect();
    assert_eq!(names, ["Scene", "Vec"]);
}

/// What a scenario uses to read the page and to act on it.
const DRIVER: &str = "
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
const navigate = (action) => new Promise((done) => { addEventListener('hashchange', done); action(); });
const type = (text) => { document.activeElement.value = text; document.activeElement.dispatchEvent(new Event('input')); };
";

#[cfg(unix)]
fn is_owned_by_root(path: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&fs::metadata(path).unwrap()) == 0
}

#[cfg(not(unix))]
fn is_owned_by_root(_: &Path) -> bool {
    false
}

/// Opens the page at `fragment`, runs `scenario` in it, and returns what that passed to `see`.
fn browse(page: &str, fragment: &str, scenario: &str) -> Value {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("page.html");
    let script = format!(
        "<script type=module>{DRIVER}
        const seen = [], see = (value) => seen.push(value);
        try {{ {scenario} }} catch (error) {{ see(error.stack); }}
        document.documentElement.replaceChildren('BEGIN' + JSON.stringify(seen) + 'END');
        </script>"
    );
    fs::write(&path, page.to_owned() + &script).unwrap();
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    // Chromium refuses to start as root with its sandbox on.
    if is_owned_by_root(&path) {
        chromium.arg("--no-sandbox");
    }
    let output = chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--virtual-time-budget=10000", "--dump-dom"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(format!("file://{}#{fragment}", path.display()))
        .output()
        .expect("cannot start Chromium: put `chromium` on PATH, or set CHROMIUM");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let dom = String::from_utf8(output.stdout).unwrap();
    let seen =
        between(&dom, ">BEGIN", "END<").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    serde_json::from_str(&seen).unwrap()
}

#[test]
#[ignore = "needs Chromium; CI runs it"]
fn links_and_keys_lead_between_structs() {
    let scenario = "
        see(texts('h1, p.doc, tr.selected td:first-child'));
        see(texts('#results a > span'));
        see(texts('.line .offset'));
        see(all('.cell.padding').map((cell) => cell.style.gridColumn));
        see(texts('dt, dd > *'));
        await navigate(() => all('dd a').at(-1).click());
        see(texts('h1, tr.selected .member'));
        press('/'); type('MASK'); press('ArrowDown');
        see(document.activeElement.hash);
        press('ArrowUp');
        await navigate(() => press('Enter'));
        see(texts('h1, details div'));";
    assert_eq!(
        browse(&page("scene.h", SCENE, &[]), "struct=Object&member=loc&q=vec", scenario),
        json!([
            ["Object", "A thing in the scene.", "8"],
            ["Vec", "Object.loc"],
            // `name` fills the 14 lines from 64, and the 3 bytes after `kind` start at 960 + 57.
            ["0", "64", "960"],
            ["58 / span 3"],
            ["Embeds", "Vec", "Points to", "Object", "Pointed to by", "Object", "Scene"],
            ["Scene", "camera"],
            "#struct=Layer&member=mask",
            ["Layer", "ALL = 18446744073709551615"],
        ])
    );
}

#[test]
#[ignore = "needs Chromium; CI runs it"]
fn untrusted_text_stays_text_in_the_browser() {
    let scenario = "
        see(texts('h1, dd a'));
        await navigate(() => all('dd a')[0].click());
        see(texts('h1, .doc, .member'));
        see(all('img, main script, nav script').length);
        await navigate(() => location.hash = 'struct=toString&q=__proto__');
        see(texts('[role=alert], #count'));";
    assert_eq!(
        browse(&page("dna.json", &hostile_schema(), &[]), "struct=__proto__", scenario),
        json!([
            ["__proto__", MARKUP],
            [MARKUP, MARKUP, "__proto__", MARKUP],
            0,
            ["2 results", "This page has no struct named “toString”."],
        ])
    );
}
