//! What can be stored.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::num::NonZero;
use std::time::Duration;

use dna_runtime::document::SaveOptions;
use dna_runtime::file::Compression;
use dna_runtime::{Dna, Document, File, Rest, Result, from_slice, glam, to_vec};

use crate::{assert_fails, read_as};

makesdna_tests::generated!(parts_old);

#[track_caller]
fn comes_back<T: Dna + Debug + PartialEq>(value: T) {
    let bytes = to_vec(&value).unwrap();
    assert_eq!(from_slice::<T>(&bytes).unwrap(), value);
    assert_eq!(File::from_bytes(&bytes).unwrap().to_bytes().unwrap(), bytes);
}

#[derive(Dna, Debug, PartialEq, Eq, Hash, Clone)]
enum Cargo {
    Empty,
    Ore(u32),
    Pair(i8, String),
    Letter { text: String, r#type: Option<Box<Cargo>> },
}

#[derive(Dna, Debug, PartialEq)]
struct Unit;

#[derive(Dna, Debug, PartialEq)]
enum Never {}

#[derive(Dna, Debug, PartialEq)]
struct Tree(Vec<Tree>);

#[derive(Dna, Debug, PartialEq)]
struct Id<T>(u32, PhantomData<T>);

#[derive(Dna, Debug, PartialEq)]
enum Expr<T, const N: usize> {
    Leaf([T; N]),
    Sum(Box<Self>, Box<Expr<T, N>>),
}

#[derive(Dna, Debug)]
struct Index<K, I: Iterator> {
    by_key: HashMap<K, I::Item>,
}

#[test]
fn primitives_come_back() {
    comes_back((
        u8::MAX,
        i8::MIN,
        u16::MAX,
        i16::MIN,
        u32::MAX,
        i32::MIN,
        u64::MAX,
        i64::MIN,
        u128::MAX,
        i128::MIN,
    ));
    comes_back((
        usize::MAX,
        isize::MIN,
        f32::MIN_POSITIVE,
        f64::NEG_INFINITY,
        true,
        ['\0', 'é', '🦀'],
        (),
        Unit,
    ));
    comes_back((
        String::new(),
        String::from("a\0é"),
        Box::<str>::from("b"),
        Duration::MAX,
        NonZero::<u8>::MAX,
    ));
    assert_eq!(read_as::<f32>(&f32::from_bits(0x7fc0_1234)).unwrap().to_bits(), 0x7fc0_1234);
}

#[test]
fn other_standard_types_come_back() {
    let (epoch, moment) = (std::time::UNIX_EPOCH, Duration::from_millis(1500));
    comes_back((
        epoch + moment,
        epoch - moment,
        std::path::PathBuf::from("é/a b"),
        std::cell::Cell::new(3_u8),
    ));
    comes_back((
        1_u8..3,
        'a'..='z',
        [Ok(1_u8), Err("no".to_owned())],
        "[::1]:80".parse::<std::net::SocketAddr>().unwrap(),
    ));
    #[cfg(unix)]
    assert_fails(
        to_vec(&std::path::PathBuf::from(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(
            b"\xff",
        ))),
        &["not UTF-8"],
    );
}

#[test]
fn containers_come_back() {
    comes_back((
        vec![vec![], vec![1_u8]],
        vec![true, false],
        vec![(); 3],
        VecDeque::from(["a".to_owned(), String::new()]),
    ));
    comes_back([None, Some(None), Some(Some(Vec::<u8>::new()))]);
    comes_back(([0_u8; 0], [[1.5_f32; 4]; 4], Box::new([7_u32; 20_000]), [(); 2].map(|()| "x".repeat(300))));
    comes_back((
        BTreeSet::from([3, 1]),
        HashSet::from(['a', 'b']),
        BTreeMap::from([((1, 2), vec![Some(3)])]),
        Box::<[u8]>::from([1]),
    ));
    comes_back((0..10_000).map(|n| (n, n.to_string())).collect::<Vec<_>>());
}

#[test]
fn enums_generics_and_recursive_types_come_back() {
    let letter = Cargo::Letter { text: "hi".into(), r#type: Some(Cargo::Pair(-1, "é".into()).into()) };
    comes_back(vec![Cargo::Empty, Cargo::Ore(7), letter]);
    comes_back((Vec::<Never>::new(), Id::<std::fs::File>(4, PhantomData).0, Id::<Unit>(5, PhantomData)));
    comes_back(Tree(vec![
        Tree(vec![]),
        Tree(vec![Tree(vec![Tree(vec![])]), Tree(vec![])]),
        Tree(vec![Tree(vec![])]),
    ]));
    let leaf = |n| Box::new(Expr::Leaf([n; 2]));
    comes_back((Expr::Sum(Expr::Sum(leaf(1_u8), leaf(2)).into(), leaf(3)), Expr::Leaf(["a".to_owned()])));
    let index = Index::<u8, std::ops::Range<i64>> { by_key: [(1, -2)].into() };
    assert_eq!(read_as::<Index<u8, std::ops::Range<i64>>>(&index).unwrap().by_key, index.by_key);
}

#[test]
fn other_crates_types_come_back() {
    comes_back((
        glam::Mat4::from_rotation_x(1.0),
        glam::Affine3A::from_rotation_y(1.0),
        glam::Quat::IDENTITY,
        glam::IVec2::NEG_X,
    ));
    comes_back(HashMap::from([(uuid::Uuid::from_u128(7), glam::DVec3::Y)]));

    #[derive(Dna)]
    struct Position {
        y: f32,
        x: f32,
    }
    assert_eq!(read_as::<glam::Vec3>(&Position { x: 1.0, y: 2.0 }).unwrap(), glam::vec3(1.0, 2.0, 0.0));
}

mod address {
    pub fn to_stored(address: &std::net::Ipv4Addr) -> String {
        address.to_string()
    }

    pub fn from_stored(text: String) -> Result<std::net::Ipv4Addr, std::net::AddrParseError> {
        text.parse()
    }
}

#[test]
fn with_converts_and_skip_leaves_out() {
    #[derive(Dna, Debug, PartialEq)]
    struct Server {
        #[dna(with = address, default = Ipv4Addr::LOCALHOST)]
        address: Ipv4Addr,
        #[dna(skip)]
        cache: Vec<&'static str>,
        #[dna(skip, default = 3)]
        tries: u8,
    }
    #[derive(Dna)]
    struct Raw {
        address: String,
    }
    let server = |address, cache, tries| Server { address, cache, tries };
    assert_eq!(
        read_as::<Server>(&server(Ipv4Addr::BROADCAST, vec!["a"], 9)).unwrap(),
        server(Ipv4Addr::BROADCAST, vec![], 3)
    );
    assert_eq!(read_as::<Server>(&Unit).unwrap().address, Ipv4Addr::LOCALHOST);
    assert_fails(read_as::<Server>(&Raw { address: "x".into() }), &["`Server.address`", "invalid IPv4"]);
}

#[test]
fn types_may_share_a_name() {
    mod a {
        #[derive(dna_runtime::Dna, Debug, PartialEq)]
        pub struct Point(pub u8, pub u8);
    }
    mod b {
        #[derive(dna_runtime::Dna, Debug, PartialEq)]
        pub struct Point {
            pub label: String,
        }
        #[derive(dna_runtime::Dna, Debug, PartialEq)]
        pub struct ListBase(pub u8, pub u8);
    }
    #[derive(Dna)]
    struct One {
        a: a::Point,
        b: b::Point,
    }
    #[derive(Dna)]
    struct Other {
        b: b::Point,
        a: a::Point,
    }
    let other: Other = read_as(&One { a: a::Point(1, 2), b: b::Point { label: "x".into() } }).unwrap();
    assert_eq!((other.a, &*other.b.label), (a::Point(1, 2), "x"));
    comes_back(b::ListBase(1, 2));
}

#[test]
fn a_headers_struct_is_a_field() {
    let mut unit = parts_old::Unit::default();
    unit.set_bias(-5);
    unit.number.set_real(0.5);
    comes_back((vec![unit; 3], parts_old::Facing::WEST, dna_runtime::Text::<8>::truncated("text")));
}

#[test]
fn equal_values_give_equal_bytes() -> Result<()> {
    let maps = |order: &[u32]| {
        let names: HashMap<_, _> = order.iter().map(|n| (n.to_string(), vec![*n])).collect();
        let cargo: HashSet<_> = order
            .iter()
            .map(|&n| if n % 2 == 0 { Cargo::Ore(n) } else { Cargo::Pair(0, n.to_string()) })
            .collect();
        to_vec(&(names, cargo))
    };
    let order: Vec<_> = (0..200).collect();
    assert_eq!(maps(&order)?, maps(&order.iter().rev().copied().collect::<Vec<_>>())?);
    assert_eq!(
        to_vec(&HashMap::from([(2, 'b'), (-1, 'a')]))?,
        to_vec(&BTreeMap::from([(2, 'b'), (-1, 'a')]))?
    );
    Ok(())
}

#[test]
fn files_are_saved_compressed_and_told_from_others() -> Result<()> {
    fn is_shareable<T: Clone + Debug + Default + PartialEq + Send + Sync>(_: T) {}
    is_shareable(Rest::default());

    let (folder, lines) = (tempfile::tempdir()?, vec!["the same line".to_owned(); 10_000]);
    let path = folder.path().join("lines.sdna");
    dna_runtime::save(&path, &lines)?;
    let plain = std::fs::metadata(&path)?.len();
    dna_runtime::save_with(&path, &lines, SaveOptions::new().compression(Compression::Zstd))?;
    assert!(std::fs::metadata(&path)?.len() < plain / 4);
    assert_eq!(dna_runtime::load::<Vec<String>>(&path)?, lines);
    assert_eq!(File::open(&path)?.compression(), Compression::Zstd);

    assert_fails(dna_runtime::load::<u8>(folder.path().join("none.sdna")), &["none.sdna"]);
    assert_fails(dna_runtime::load::<u8>("fixtures/format1.sdna"), &["as a `Document`"]);
    assert_fails(Document::open(&path, parts_old::schema()), &["use `load`"]);
    assert_fails(from_slice::<u8>(b"{}"), &["wrong magic"]);
    Ok(())
}
