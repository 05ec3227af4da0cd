use dna_headers::vmd::{Curve, Encoding, Motion, Physics, parse_name_map};

use crate::fixture::*;

fn from_csv(text: impl AsRef<[u8]>) -> dna_runtime::Result<Motion> {
    Motion::from_csv(text.as_ref(), Encoding::CP932)
}

/// The same text as editors and spreadsheets save it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let text = text.trim_start_matches('\u{FEFF}');
    let marked = format!("\u{FEFF}{text}");
    vec![
        text.into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding_rs::SHIFT_JIS.encode(&text.replace('\u{FFFD}', "?")).0.into(),
    ]
}

#[test]
fn json_and_csv_come_back_in_any_encoding() {
    let motion = Motion::parse(&whole()).unwrap();
    for saved in savings(&json(&motion).replace('\n', "\r\n")) {
        assert_eq!(Motion::from_json(&saved, Encoding::CP932).unwrap().to_bytes().unwrap(), whole());
    }
    for saved in savings(&csv(&motion)) {
        assert_eq!(from_csv(saved).unwrap().to_bytes().unwrap(), whole());
    }
}

#[test]
fn json_has_bytes_only_where_text_would_not_do() {
    let text = json(&Motion::parse(&whole()).unwrap());
    assert!(text.contains(r#"{"name": "センター", "frame": 10, "translation": [1.0, 2.0, 3.0]"#));
    assert!(text.contains(r#"{"name": "纊", "name_bytes": "hex:ed40", "frame": 0, "weight": 1.0}"#));
}

#[test]
fn an_edit_wins_over_stale_bytes() {
    let text = json(&Motion::parse(&whole()).unwrap());
    let motion = from_json(
        &text
            .replace("纊", "new")
            .replace("[1, 5, 9, 13]", "[9, 9, 9, 9]")
            .replace(r#""physics": false"#, r#""physics": true"#),
    );
    assert_eq!(motion.morphs[2].name, "new");
    assert_eq!(motion.bones[0].interpolation().translation[0], Curve { x1: 9, y1: 9, x2: 9, y2: 9 });
    assert_eq!(motion.bones[2].physics(), Physics::On);
}

#[test]
fn a_stated_encoding_stores_the_names() {
    let motion = from_json(r#"{"morph": [{"name": "眨眼", "frame": 0, "weight": 0}], "encoding": "gbk"}"#);
    assert_eq!(from_csv(csv(&motion)).unwrap().morphs[0].name.as_bytes(), b"\xd5\xa3\xd1\xdb");
}

#[test]
fn bad_json_names_the_line_and_the_cause() {
    for (key, words) in [
        (
            r#"{"name": "a", "frame": 1, "wieght": 1}"#,
            "line 2, morph[0]: there is no field `wieght`; did you mean `weight`?",
        ),
        (r#"{"name": "a", "frame": 1.5, "weight": 1}"#, "frame: `1.5` is not a whole number"),
        (r#"{"name": "a", "frame": 1, "weight": 1e99}"#, "too large"),
        (r#"{"name": "a", "frame": 1, "frame": 2}"#, "`frame` is given twice"),
        (r#"{"name": "a", "frame": 1}"#, "`weight` is missing"),
        (r#"{"name": "sixteen letters!", "frame": 1, "weight": 1}"#, "takes 16 bytes"),
        ("{,}", "line 2"),
    ] {
        assert_fails(
            Motion::from_json(format!("{{\"morph\": [\n{key}]}}").as_bytes(), Encoding::CP932),
            words,
        );
    }
}

#[test]
fn a_name_like_a_formula_or_a_number_stays_text() {
    let text = csv(&Motion::parse(&whole()).unwrap());
    assert!(text.contains("morph,'=1+1,") && text.contains("morph,''007,") && text.contains(",'-inf,"));
}

#[test]
fn csv_is_read_as_spreadsheets_save_it() {
    for text in [
        "sep=;\r\ntype;name;frame;weight\r\n;;;\r\n\r\nmorph;あ;3;1,125\r\n",
        "My lips\n\nType\tName\tFrame\tWeight\t# why\t\nMorph\tあ\t3.0\t1.125\tloud\t\n",
        "weight, frame, name, type, Notes\r1.125, 3, あ, morph, loud",
        "type,name,frame,weight\n\"morph\",\"あ\",\"3,0\",\"1,125\"\n",
    ] {
        let motion = from_csv(text).unwrap();
        assert_eq!(
            motion
                .tracks()
                .morph("あ")
                .unwrap()
                .keys()
                .iter()
                .map(|key| (key.frame, key.weight))
                .collect::<Vec<_>>(),
            [(3, 1.125)]
        );
    }
}

#[test]
fn sorting_rows_keeps_ik_switches_with_their_frame() {
    let motion = from_csv("type,name,frame,enabled\nik,leg,9,0\nproperty,,0\nproperty,,9\n").unwrap();
    assert_eq!([0, 1].map(|at| motion.properties[at].ik.len()), [0, 1]);
}

#[test]
fn bad_csv_names_the_line_and_the_cause() {
    for (rows, words) in [
        ("\r\nmorph,a,1,x", "line 3: weight: `x` is not a number"),
        ("morph,a,1,0,5", "line 2: column 5 holds `5`"),
        ("morph,a,\"1,000\",0.5", "line 2: `1,000` may be a fraction"),
        ("morhp,a,1,0", "did you mean `morph`?"),
        ("morph,a,1,\"0\nmorph,b,1,0\n", "line 2: a quotation mark is never closed"),
        ("property,,1,0", "this type of row has no `weight`"),
    ] {
        assert_fails(from_csv(format!("type,name,frame,weight\r\n{rows}")), words);
    }
    assert_fails(from_csv("morph,a,1,0\ntype,name,frame,weight"), "line 1: a key comes before");
    assert_fails(from_csv("type,nmae"), "did you mean `name`");
}

#[test]
fn a_name_map_is_read_in_every_common_form() {
    for text in [
        "head,頭\nneck,首",
        "Old name;New name\r\n\r\nhead;頭\r\n;\r\nneck;首\r\n",
        "to\tnotes\tfrom\n頭\ta, b\thead\n首\t\tneck\n",
        "# upper body\nhead = 頭\nneck = 首\n",
        r#"{"head": "頭", "neck": "首"}"#,
    ] {
        for saved in savings(text) {
            let pairs = parse_name_map(&saved, Encoding::CP932).unwrap();
            assert_eq!(pairs, [("head".into(), "頭".into()), ("neck".into(), "首".into())], "{text}");
        }
    }
    assert_fails(parse_name_map(b"a,b\nc\n", Encoding::CP932), "line 2");
}

#[test]
fn a_key_is_never_taken_for_a_comment() {
    assert_fails(from_csv("name,type,frame,weight\n#a,morph,1,1"), "line 2: `#a` may start a comment");
    assert_fails(from_csv("notes,type,name,frame,weight\n#2,morph,a,1,1"), "`#2` may start a comment");
    for text in [
        "name,type,frame,weight\n'#a,morph,1,1\n#b,#morph,1,1\n# the end",
        "# type, name and so on\n#,type,name,frame,weight\n1,morph,#a,1,1\n,#morph,b,1,1",
    ] {
        let motion = from_csv(text).unwrap();
        assert_eq!(motion.morphs.iter().map(|key| key.name).collect::<Vec<_>>(), ["#a"]);
    }
}

#[test]
fn a_failed_formula_is_no_name_and_no_comment() {
    let words = "is a spreadsheet's error";
    assert_fails(from_csv("type,name,frame,weight\nmorph,#NAME?,1,1"), words);
    assert_fails(from_csv("type,name,frame,weight\n#REF!,a,1,1"), words);
    assert_fails(parse_name_map(b"head,#N/A", Encoding::CP932), words);
    assert_eq!(
        from_csv("type,name,frame,weight,notes\nmorph,'#N/A,1,1,#N/A").unwrap().morphs[0].name,
        "#N/A"
    );
}

#[test]
fn frame_one_thousand_is_never_read_as_frame_one() {
    let table = |row: &str| from_csv(format!("type;name;frame;weight\nmorph;a;{row}"));
    assert_fails(table("1.000;1"), "`1.000` may be a fraction");
    assert_fails(table("1,000;1"), "`1,000` may be a fraction");
    assert_fails(table("1,250;1"), "`1,250` is not a whole number");
    assert_eq!(table("1,000;0,500").unwrap().morphs[0].frame(), 1);
}
