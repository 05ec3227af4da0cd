//! The machine that structs are laid out for.

use std::env;
use std::str::FromStr;

use dna_runtime::sdna::Primitive;
use dna_runtime::{Endian, PointerSize};

use crate::diagnostic::Error;

/// An integer type whose width the target decides.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SystemInteger {
    Long,
    UnsignedLong,
    Size,
    SignedSize,
}

/// A pointer size and a byte order, and the system whose predefined C macros headers see.
///
/// ```
/// let target: makesdna::Target = "powerpc-unknown-linux-gnu".parse()?;
/// assert_eq!(target.pointer_size.bytes(), 4);
/// assert_eq!(target.endian, makesdna::Endian::Big);
/// # Ok::<(), makesdna::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The size of a pointer.
    pub pointer_size: PointerSize,
    /// The byte order.
    pub endian: Endian,
    triple: String,
}

/// The start of an architecture's name, its pointer size and its byte order. The first match counts.
const ARCHITECTURES: &[(&[&str], PointerSize, Endian)] = &[
    (&["arm64_32"], PointerSize::Four, Endian::Little),
    (&["powerpc64le", "ppc64le", "mips64el", "mipsisa64r6el"], PointerSize::Eight, Endian::Little),
    (
        &["aarch64_be", "powerpc64", "ppc64", "mips64", "mipsisa64", "sparc64", "sparcv9", "s390x"],
        PointerSize::Eight,
        Endian::Big,
    ),
    (
        &["x86_64", "amd64", "aarch64", "arm64", "riscv64", "loongarch64", "wasm64", "nvptx64"],
        PointerSize::Eight,
        Endian::Little,
    ),
    (&["mipsel", "mipsisa32r6el"], PointerSize::Four, Endian::Little),
    (&["armeb", "thumbeb", "powerpc", "ppc", "mips", "sparc", "m68k"], PointerSize::Four, Endian::Big),
    (
        &[
            "i386",
            "i586",
            "i686",
            "x86",
            "arm",
            "thumb",
            "riscv32",
            "wasm32",
            "loongarch32",
            "xtensa",
            "hexagon",
            "csky",
        ],
        PointerSize::Four,
        Endian::Little,
    ),
];

impl Target {
    /// The machine that this code runs on.
    pub fn host() -> Self {
        let environment = if cfg!(target_env = "msvc") { "msvc" } else { "" };
        let triple = format!("{}-{}-{environment}", env::consts::ARCH, env::consts::OS);
        Self { pointer_size: PointerSize::NATIVE, endian: Endian::NATIVE, triple }
    }

    /// The target of the running build script, if there is one.
    pub(crate) fn from_cargo() -> Option<Result<Self, Error>> {
        let bits = env::var("CARGO_CFG_TARGET_POINTER_WIDTH").ok()?;
        let size = bits.parse().ok().and_then(|bits: usize| PointerSize::from_bytes(bits / 8));
        let Some(pointer_size) = size else {
            return Some(Err(Error::new(format!("SDNA has no {bits}-bit pointers, only 32 and 64"))));
        };
        let big = env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|endian| endian == "big");
        let endian = if big { Endian::Big } else { Endian::Little };
        Some(Ok(Self { pointer_size, endian, triple: env::var("TARGET").unwrap_or_default() }))
    }

    /// Whether its triple has one of these words.
    pub(crate) fn is(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.triple.contains(word))
    }

    pub(crate) fn integer(&self, ty: SystemInteger) -> Primitive {
        use SystemInteger::{Long, SignedSize, Size, UnsignedLong};
        let is_long = matches!(ty, Long | UnsignedLong);
        match (ty, self.pointer_size == PointerSize::Eight && !(is_long && self.is(&["windows"]))) {
            (Long | SignedSize, true) => Primitive::I64,
            (Long | SignedSize, false) => Primitive::I32,
            (UnsignedLong | Size, true) => Primitive::U64,
            (UnsignedLong | Size, false) => Primitive::U32,
        }
    }

    /// The `#define` lines that a C compiler for this target starts with, as far as layouts depend on them.
    pub(crate) fn predefined_macros(&self) -> String {
        let has = |words: &[&str]| self.is(words);
        let (wide, big) = (self.pointer_size == PointerSize::Eight, self.endian == Endian::Big);
        let (windows, intel) = (has(&["windows"]), has(&["x86", "386", "586", "686"]));
        let arm = has(&["arm", "aarch64", "thumb"]);
        let max = if wide { u64::MAX } else { u32::MAX.into() };
        let long = self.integer(SystemInteger::Long);
        let flags = [
            ("__STDC__", true),
            ("__MAKESDNA__", true),
            ("_WIN32", windows),
            ("_WIN64", windows && wide),
            ("__linux__", has(&["linux"])),
            ("__unix__", has(&["linux", "bsd"])),
            ("__APPLE__", has(&["apple", "macos"])),
            ("__LP64__", wide && !windows),
            ("_LP64", wide && !windows),
            ("__x86_64__", intel && wide),
            ("__i386__", intel && !wide),
            ("__aarch64__", arm && wide),
            ("__arm__", arm && !wide),
            ("__wasm__", has(&["wasm"])),
            ("__BIG_ENDIAN__", big),
            ("__LITTLE_ENDIAN__", !big),
        ];
        let values = [
            if has(&["msvc"]) { ("_MSC_VER", 1930) } else { ("__GNUC__", 12) },
            ("__STDC_VERSION__", 201_710),
            ("__SIZEOF_POINTER__", self.pointer_size.bytes() as u64),
            ("__ORDER_LITTLE_ENDIAN__", 1234),
            ("__ORDER_BIG_ENDIAN__", 4321),
            ("__BYTE_ORDER__", if big { 4321 } else { 1234 }),
            ("__CHAR_BIT__", 8),
            ("__SIZEOF_SHORT__", 2),
            ("__SIZEOF_INT__", 4),
            ("__SIZEOF_LONG__", long.size() as u64),
            ("__SIZEOF_LONG_LONG__", 8),
            ("__SIZEOF_SIZE_T__", self.pointer_size.bytes() as u64),
            ("__INT_MAX__", i32::MAX as u64),
            ("__LONG_MAX__", long.integer_range().1 as u64),
            ("INTPTR_MAX", max / 2),
        ];
        let flags = flags.into_iter().filter(|flag| flag.1).map(|(name, _)| (name, 1));
        let signed = flags.chain(values).map(|(name, value)| format!("#define {name} {value}\n"));
        signed.chain(["UINTPTR_MAX", "SIZE_MAX"].map(|name| format!("#define {name} {max}u\n"))).collect()
    }
}

impl FromStr for Target {
    type Err = Error;

    /// Reads a target triple such as `wasm32-unknown-unknown`.
    fn from_str(triple: &str) -> Result<Self, Error> {
        let known = ARCHITECTURES.iter().find(|row| row.0.iter().any(|name| triple.starts_with(name)));
        let &(_, pointer_size, endian) = known.ok_or_else(|| {
            Error::new(format!("unknown target `{triple}`: give its pointer size and byte order instead"))
        })?;
        let narrow = ["x32", "ilp32", "abin32"].iter().any(|abi| triple.ends_with(abi));
        let pointer_size = if narrow { PointerSize::Four } else { pointer_size };
        Ok(Self { pointer_size, endian, triple: triple.into() })
    }
}
