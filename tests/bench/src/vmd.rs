//! A 100 MB motion, beside a plain copy and `mmd-anim-format`.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use dna_headers::dna::VmdBoneFrame;
use dna_headers::vmd::{Motion, Tolerance, View};
use mmd_anim_format::vmd::{export_vmd_animation, import_vmd_motion, parse_vmd_animation};
use serde::de::IgnoredAny;

use crate::Outcome;
use crate::measure::{at_most, huge_page_copy, peak_memory, race, time};

const FILE_LEN: usize = 100_000_000;
const BONES: usize = 200;
/// One view takes less time than reading the clock does.
const VIEWS: u32 = 100_000;

fn dance(keys: usize) -> Outcome<Motion> {
    let mut motion = Motion::default();
    let names = (0..BONES)
        .map(|bone| motion.encoding.encode(&format!("右腕{bone}")))
        .collect::<Result<Vec<_>, _>>()?;
    motion.bones.extend((0..keys).map(|index| {
        let (sine, cosine) = (index as f32 * 0.01).sin_cos();
        let key = VmdBoneFrame::new(names[index % BONES], (index / BONES) as u32);
        VmdBoneFrame { translation: [sine, cosine, 0.0], rotation: [0.0, sine, 0.0, cosine], ..key }
    }));
    Ok(motion)
}

fn view_time(bytes: &[u8]) -> f64 {
    let count = || View::parse(black_box(bytes)).expect("the file is whole").bones().len();
    time(|| (0..VIEWS).map(|_| count()).sum::<usize>()) / f64::from(VIEWS)
}

pub fn run() -> Outcome {
    let motion = dance(FILE_LEN / size_of::<VmdBoneFrame>())?;
    let (bytes, small) = (motion.to_bytes()?, dance(10)?.to_bytes()?);
    let theirs = parse_vmd_animation(&bytes)?;
    if theirs.bone_frames.len() != motion.bones.len() || Motion::parse(&bytes)?.to_bytes()? != bytes {
        return Err("the two readers do not find the same keys".into());
    }

    // Apart from the peer, whose many small strings the allocator would tidy up on our time.
    let [copy, ours] = race(
        "Parse 100 MB into an owned motion",
        9,
        [
            ("copy into huge pages", &mut || huge_page_copy(&bytes)),
            ("Motion::parse", &mut || time(|| Motion::parse(&bytes))),
        ],
    );
    at_most("over a copy", ours / copy, 1.5);
    let [ours, full, raw] = race(
        "The same, beside mmd-anim-format",
        9,
        [
            ("Motion::parse", &mut || time(|| Motion::parse(&bytes))),
            ("parse_vmd_animation", &mut || time(|| parse_vmd_animation(&bytes))),
            ("import_vmd_motion", &mut || time(|| import_vmd_motion(&bytes))),
        ],
    );
    at_most("over the peer's faster reader", ours / full.min(raw), 1.0 / 3.0);

    let [few, many] = race(
        "A borrowed view",
        9,
        [("10 bone keys", &mut || view_time(&small)), ("100 MB", &mut || view_time(&bytes))],
    );
    at_most("100 MB over 10 keys", many / few, 1.5);

    let [copy, ours, _] = race(
        "Write 100 MB to memory",
        9,
        [
            ("copy", &mut || time(|| bytes.clone())),
            ("Motion::to_bytes", &mut || time(|| motion.to_bytes())),
            ("mmd-anim-format export_vmd_animation", &mut || time(|| export_vmd_animation(&theirs))),
        ],
    );
    at_most("over a copy", ours / copy, 1.3);

    text(&motion)?;
    growth()?;
    let folder = tempfile::tempdir()?;
    motion.save(folder.path().join("dance.vmd"))?;
    memory(folder.path(), bytes.len() as f64)
}

fn text(motion: &Motion) -> Outcome {
    let (mut json, mut csv, encoding) = (Vec::new(), Vec::new(), motion.encoding);
    motion.write_json(&mut json)?;
    motion.write_csv(&mut csv)?;
    if Motion::from_json(&json, encoding)?.bones != motion.bones
        || Motion::from_csv(&csv, encoding)?.bones != motion.bones
    {
        return Err("the text does not give the keys back".into());
    }
    let [walk, ours] = race(
        &format!("Read its JSON, {} MB", json.len() / 1_000_000),
        5,
        [
            ("serde_json, into IgnoredAny", &mut || {
                time(|| serde_json::from_slice::<IgnoredAny>(&json).expect("it is JSON"))
            }),
            ("Motion::from_json", &mut || time(|| Motion::from_json(&json, encoding))),
        ],
    );
    at_most("over the walk", ours / walk, 2.0);

    let rows = || {
        let (mut reader, mut row) = (csv::Reader::from_reader(&csv[..]), csv::ByteRecord::new());
        std::iter::from_fn(|| reader.read_byte_record(&mut row).expect("it is CSV").then_some(())).count()
    };
    let [walk, ours] = race(
        &format!("Read its CSV, {} MB", csv.len() / 1_000_000),
        5,
        [
            ("csv, into one ByteRecord", &mut || time(rows)),
            ("Motion::from_csv", &mut || time(|| Motion::from_csv(&csv, encoding))),
        ],
    );
    at_most("over the walk", ours / walk, 2.0);
    Ok(())
}

/// Each job on some keys, and on ten times as many.
fn growth() -> Outcome {
    const PART: usize = 5_000;
    type Job<'a> = (&'a str, &'a dyn Fn(Motion, Vec<Motion>) -> Outcome);
    let renames: Vec<_> = (0..BONES).map(|bone| (format!("右腕{bone}"), format!("arm{bone}"))).collect();
    let jobs: [Job<'_>; 7] = [
        ("append", &|_, parts| Ok(Motion::default().append_all(parts).map(drop)?)),
        ("merge", &|_, parts| Ok(Motion::default().merge_all(parts).map(drop)?)),
        ("trim", &|mut whole, _| Ok(whole.trim(10..=u32::MAX).map(drop)?)),
        ("rename", &|mut whole, _| Ok(whole.rename(&renames).map(drop)?)),
        ("reduce", &|mut whole, _| Ok(whole.reduce(Tolerance::default()).map(drop)?)),
        ("split", &|whole, _| {
            Ok(whole.split(PART).map(|parts| parts.for_each(|part| _ = black_box(part)))?)
        }),
        ("warnings", &|whole, _| {
            black_box(whole.warnings());
            Ok(())
        }),
    ];
    let (part, few, many) = (dance(PART)?, dance(10 * PART)?, dance(100 * PART)?);
    for (name, job) in jobs {
        let run = |whole: &Motion| {
            let (whole, parts) = (whole.clone(), vec![part.clone(); whole.bones.len() / PART]);
            time(|| job(whole, parts).expect("the job succeeds"))
        };
        let [few, many] = race(
            &format!("vmd {name}"),
            3,
            [("50,000 keys", &mut || run(&few)), ("500,000 keys", &mut || run(&many))],
        );
        at_most("ten times the keys", many / few, 15.0);
    }
    Ok(())
}

fn memory(folder: &Path, file_len: f64) -> Outcome {
    println!("\nPeak memory over the file's size, whole process");
    let program =
        std::env::current_exe()?.with_file_name(format!("makesdna{}", std::env::consts::EXE_SUFFIX));
    for (name, output) in [("info", None), ("convert", Some("copy.vmd")), ("convert", Some("dance.json"))] {
        let mut command = Command::new(&program);
        command
            .args(["vmd", name])
            .arg(folder.join("dance.vmd"))
            .args(output.map(|output| folder.join(output)));
        at_most(
            &format!("vmd {name} dance.vmd {}", output.unwrap_or_default()),
            peak_memory(&command)? / file_len,
            2.0,
        );
    }
    Ok(())
}
