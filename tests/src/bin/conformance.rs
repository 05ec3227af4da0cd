//! `cargo xtask conformance FOLDER` runs this.

use std::path::{Path, PathBuf};

use makesdna_tests::conformance::{blend, bullet, headers, mmd, vmd};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let data = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder that holds blend/ and vmd/")?);
    let (mut passed, mut failed) = (0, 0);
    let mut outcomes =
        vec![("blend", blend::check(&data.join("blend"))), ("vmd", vmd::check(&data.join("vmd")))];
    let others: [(_, fn(&Path) -> _); 3] =
        [("bullet", bullet::check), ("vpd", mmd::check_poses), ("pmx", mmd::check_models)];
    for (name, check) in others {
        match data.join(name) {
            folder if folder.exists() => outcomes.push((name, check(&folder))),
            _ => println!("{name}: NOT RUN, since there is no such folder"),
        }
    }
    for (name, outcome) in outcomes {
        match outcome.and_then(|count| if count > 0 { Ok(count) } else { Err("no file is listed".into()) }) {
            Ok(count) => {
                println!("{name}: {count} files match");
                passed += count;
            }
            Err(failures) => {
                println!("{name}: FAILED\n{failures}");
                failed += 1;
            }
        }
    }
    let mut files: Vec<_> =
        std::fs::read_dir(data.join("blend"))?.flatten().map(|entry| entry.path()).collect();
    files.sort();
    let is_5_0 = |path: &&PathBuf| dna_runtime::File::open(path).is_ok_and(|file| file.version() == 500);
    headers::compile(files.iter().find(is_5_0).ok_or("there is no 5.0 file to compile the headers of")?)?;
    println!("the headers of a 5.0 file compile\n{passed} passed, {failed} failed");
    if failed > 0 { Err("conformance failed".into()) } else { Ok(()) }
}
