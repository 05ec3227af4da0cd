//! What users of other tools have run into. The files are in `tests/fixtures/vmd`.

use dna_headers::vmd::{Motion, Section};
use serde_json::{Value, json};

use crate::Folder;

fn names(info: &Value) -> Vec<&str> {
    info["tracks"].as_array().unwrap().iter().map(|track| track["name"].as_str().unwrap()).collect()
}

#[test]
fn a_wrong_count_or_signature_names_the_way_to_recover_the_keys() {
    let folder = Folder::with_reports();
    for (file, cause) in
        [("morph_count_too_high", "morph section"), ("unpadded_signature", "has 25 bytes, not 30")]
    {
        let [_, error] = folder.run(&format!("info {file}.vmd"), 2);
        assert!(error.contains(cause) && error.contains("--recover"), "{error}");
        assert!(folder.run(&format!("convert {file}.vmd out.vmd --recover"), 0)[1].contains("warning"));
        let (out, sound) = (folder.motion("out.vmd"), folder.motion("small.vmd"));
        assert_eq!((out.bones.len(), out.morphs.len()), (5, 3));
        assert!(out.bones == sound.bones && out.morphs == sound.morphs && out.model == sound.model);
    }
    assert!(folder.run("info camera_count_too_high.vmd", 0)[1].contains("--recover"));
    folder.run("convert camera_count_too_high.vmd out.vmd --recover", 0);
    assert_eq!(Vec::from_iter(folder.motion("out.vmd").cameras.iter().map(|key| key.frame)), [0, 30]);
}

#[test]
fn names_in_another_encoding_get_a_hint_and_japanese_ones_get_none() {
    let folder = Folder::with_reports();
    for (file, encoding) in [("gbk_names", "gbk"), ("utf8_names", "utf-8")] {
        let [_, warnings] = folder.run(&format!("info {file}.vmd"), 0);
        assert!(
            warnings.contains(&format!("--encoding {encoding}")) && !warnings.contains("cut inside"),
            "{warnings}"
        );
        assert!(!folder.run(&format!("info {file}.vmd --encoding {encoding}"), 0)[1].contains("--encoding"));
    }
    assert_eq!(names(&folder.json("info gbk_names.vmd --encoding gbk --json"))[..2], ["中心", "左手臂"]);
    let alone = "ﾎﾞｰﾝ01 ｽｶｰﾄ ｳｨﾝｸ２右 センター 頭 首 上半身 下半身 両目 左腕 右肩 左手捩 右親指１ 左足ＩＫ 腰 あ い 笑い 怒り 困る 瞳小 涙 照れ ω ▲ ∧ 上 下 前 全ての親 操作中心 髪";
    for name in alone.split(' ') {
        folder.write("one.json", json!({"morph": [{"name": name, "frame": 0, "weight": 1}]}).to_string());
        assert_eq!(folder.run("info one.json", 0)[1], "", "{name}");
    }
}

#[test]
fn names_that_start_with_a_nul_stay_apart() {
    let folder = Folder::with_reports();
    let info = folder.json("info leading_nul_a.vmd --json");
    assert_eq!(names(&info), ["\u{FFFD}ｶ?_1", "\u{FFFD}ｶ?_2", "\u{FFFD}ｶ?_3"]);
    assert!(!info["warnings"].to_string().contains("duplicate"));
    let places = |file| Vec::from_iter(folder.motion(file).bones.iter().map(|key| key.translation()[0]));
    assert_eq!(folder.run("merge leading_nul_a.vmd leading_nul_b.vmd -o out.vmd", 0)[1], "");
    assert_eq!(places("out.vmd"), [1.0, 2.0, 3.0, 4.0]);
    for step in [
        "trim out.vmd --from 0 -o",
        "reduce out.vmd -o",
        "rename out.vmd \u{FFFD}ｶ?_2=b -o",
        "convert out.vmd",
    ] {
        folder.run(&format!("{step} again.csv"), 0);
        folder.run("convert again.csv again.vmd", 0);
        assert_eq!(
            (places("again.vmd"), folder.motion("again.vmd").tracks().bones.len()),
            (vec![1.0, 2.0, 3.0, 4.0], 4)
        );
    }

    let with_junk = |junk| {
        json!({"morph": [{"name": "a", "name_bytes": format!("hex:6100{junk}"), "frame": 0, "weight": 1}]})
            .to_string()
    };
    folder.write("a.json", with_junk("41"));
    folder.write("b.json", with_junk("42"));
    assert!(folder.run("merge a.json b.json -o out.vmd", 0)[1].contains("replaced"));
}

#[test]
fn the_general_commands_read_japanese_names_and_show_only_vmd_structs() {
    let folder = Folder::with_reports();
    let run = |arguments: &[&str]| crate::running::run(folder.0.path(), arguments);
    assert_eq!(run(&["get", "small.vmd", r#"VmdBoneFrame["しっぽ"].frame"#]).1, "0\n");
    assert!(run(&["get", "small.vmd", r#"VmdBoneFrame["しっぼ"].frame"#]).2.contains("`しっぽ`"));
    for command in ["inspect", "ls"] {
        let (_, listing, _) = run(&[command, "small.vmd"]);
        assert!(
            listing.contains("VmdBoneFrame")
                && !["Object", "Scene", "ListBase", "pointers"].iter().any(|word| listing.contains(word)),
            "{listing}"
        );
    }
}

#[test]
fn a_pose_is_keys_at_frame_0_however_it_was_saved() {
    let folder = Folder::with_reports();
    folder.run("convert pose.vpd out.vmd", 0);
    assert_eq!(names(&folder.json("info pose.vpd --json")), ["センター", "リボン", "マント", "あ"]);
    let pose = folder.motion("out.vmd");
    assert_eq!(
        (pose.last_frame(), pose.bones[0].translation, pose.morphs[0].weight),
        (Some(0), [0.0, -1.5, 0.25], 0.5)
    );

    let bytes = folder.read("pose.vpd");
    let text = encoding_rs::SHIFT_JIS.decode(&bytes).0.replace('\r', "");
    let utf16 = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        text.clone().into_bytes(),
        format!("\u{FEFF}{}", text.replace('\n', "\r")).into(),
        utf16,
        text.replace(',', " , ").into(),
    ] {
        folder.write("saved.VPD", saved);
        folder.run("convert saved.VPD again.vmd", 0);
        assert_eq!(folder.read("again.vmd"), folder.read("out.vmd"));
    }
    for (from, to, status, words) in [
        ("0.500000;", "0,5;", 2, "line 21: the morph \"あ\" needs one weight"),
        ("// weight\n}", "", 2, "its `}` is missing"),
        ("-1.500000", "low", 2, "line 6: the bone \"センター\": `low` is not a number"),
        ("3;", "9;", 0, "says that there are 9 bones, but there are 3"),
        ("リボン", "とてもとても長いリボン", 0, "is cut to the 15 bytes"),
    ] {
        folder.write("odd.vpd", text.replace(from, to));
        let [_, message] = folder.run("info odd.vpd", status);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn any_frame_can_be_written_as_a_pose() {
    let folder = Folder::with_reports();
    assert!(folder.run("convert small.vmd out.vpd", 2)[1].contains("--frame"));
    folder.run("convert small.vmd out.vpd --frame 15", 0);
    let bytes = folder.read("out.vpd");
    let text = encoding_rs::SHIFT_JIS.decode(&bytes).0;
    assert!(text.starts_with("Vocaloid Pose Data file\r\n\r\nmodel.osm;\r\n3;\r\n\r\nBone0{センター\r\n  0.000000,4.000000,0.000000;"), "{text}");
    assert_eq!(
        folder.json("sample out.vpd --bone センター --frame 0")["translation"],
        json!([0.0, 4.0, 0.0])
    );
    folder.write("scene.json", crate::rig::dance());
    assert!(folder.run("convert scene.json out.vpd --frame 3", 0)[1].contains("cannot hold the camera"));
}

#[test]
fn check_lists_what_the_model_lacks() {
    let folder = Folder::with_reports();
    let report: Value =
        serde_json::from_str(&folder.run("check small.vmd --model model.pmx --json", 1)[0]).unwrap();
    let missing = report["missing"]
        .as_array()
        .unwrap()
        .iter()
        .map(|track| format!("{} {}", track["type"], track["name"]));
    assert_eq!(Vec::from_iter(missing), [r#""bone" "しっぽ""#, r#""morph" "ウィンク""#]);
    folder.run("rename walk.vmd センター=センタ smile=あ -o typo.vmd", 0);
    assert!(
        folder.run("check typo.vmd --model model.pmx", 1)[0]
            .contains("\"センタ\" (2 keys); nearest: センター")
    );
    folder.run("rename walk.vmd smile=あ -o fits.vmd", 0);
    folder.run("check fits.vmd --model model.pmx", 0);
}

#[track_caller]
fn assert_plays_the_same(part: &Motion, whole: &Motion, frames: std::ops::RangeInclusive<u64>) {
    let (part, whole) = (part.tracks(), whole.tracks());
    for frame in frames.map(|frame| frame as f64) {
        for track in &whole.bones {
            let (ours, theirs) = (part.bone(track.name()).unwrap().sample(frame), track.sample(frame));
            let pairs = ours
                .translation
                .iter()
                .chain(&ours.rotation)
                .zip(theirs.translation.iter().chain(&theirs.rotation));
            assert!(
                pairs.into_iter().all(|(ours, theirs)| (ours - theirs).abs() < 1e-5),
                "{ours:?} {theirs:?}"
            );
        }
    }
}

#[test]
fn a_baked_motion_is_reduced_and_split() {
    let folder = Folder::with_reports();
    let (baked, report) = (folder.motion("baked.vmd"), folder.json("reduce baked.vmd -o out.vmd --json"));
    let reduced = folder.motion("out.vmd");
    assert!(
        reduced.key_count() <= 5
            && report["keys_after"] == reduced.key_count()
            && report["keys_before"] == 122
    );
    assert_plays_the_same(&reduced, &baked, 0..=70);

    let parts = folder.json("split baked.vmd --max-keys 50 -o part.vmd --json");
    let mut reached = 0;
    for part in parts.as_array().unwrap() {
        let motion = folder.motion(part["path"].as_str().unwrap());
        assert!(motion.key_count() <= 50 && part["from"] == reached);
        let from = std::mem::replace(&mut reached, part["to"].as_u64().unwrap());
        assert_plays_the_same(&motion, &baked, from..=reached);
    }
    assert_eq!(reached, u64::from(baked.last_frame().unwrap()));
    folder.run("merge part_1.vmd part_2.vmd part_3.vmd -o whole.vmd", 0);
    assert_eq!(folder.motion("whole.vmd").count(Section::Bone), Some(122));
    assert!(folder.run("split baked.vmd --max-keys 3 -o part.vmd", 2)[1].contains("room for 4 keys"));
}

#[test]
fn info_warns_of_more_keys_than_mmd_loads() {
    let folder = Folder::new();
    for (keys, warns) in [(20_000, false), (20_001, true)] {
        folder.write(
            "long.csv",
            (0..keys).fold("type,name,frame,weight\n".to_owned(), |text, frame| {
                text + &format!("morph,a,{frame},0.5\n")
            }),
        );
        assert_eq!(folder.run("info long.csv", 0)[1].contains("at most 20000"), warns);
    }
}

#[test]
fn text_of_format_version_1_gives_its_motion_back() {
    let folder = Folder::with_reports();
    for form in ["json", "csv"] {
        folder.run(&format!("convert format1.{form} out.vmd"), 0);
        assert_eq!(folder.read("out.vmd"), folder.read("format1.vmd"));
    }
}

#[test]
fn names_go_into_another_encoding_and_lost_letters_are_noticed() {
    let folder = Folder::with_reports();
    folder.run("convert small.vmd chinese.vmd --to-encoding gbk", 0);
    assert_eq!(folder.motion("chinese.vmd").bones[0].name.as_bytes(), b"\xa5\xbb\xa5\xf3\xa5\xbf\xa9\x60");
    folder.run("convert chinese.vmd again.vmd --encoding gbk --to-encoding cp932", 0);
    assert_eq!(folder.read("again.vmd"), folder.read("small.vmd"));
    assert!(
        folder.run("convert small.vmd a.vmd --to-encoding latin1", 2)[1].contains("rename the bone first")
    );

    folder.write("ansi.csv", "type,name,frame,weight\nmorph,??,0,1\n");
    assert!(folder.run("convert ansi.csv a.vmd", 0)[1].contains("save the sheet as CSV UTF-8"));
    folder.write(
        "angles.json",
        r#"{"bone": [{"name": "a", "frame": 0, "translation": [0, 0, 0], "rotation": [30, 45, 0, 1]}]}"#,
    );
    assert!(folder.run("convert angles.json a.vmd", 0)[1].contains("not angles"));
    folder.run("split baked.vmd --max-keys 50 -o part.vmd", 0);
    assert!(folder.run("split baked.vmd -o part.vmd", 0)[1].contains("part_2.vmd is from an earlier run"));
}
