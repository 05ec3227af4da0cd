//! The machine that structs are laid out for.

mod cfg;
mod macros;
mod platform;

use std::env;
use std::str::FromStr;

use dna_runtime::{Endian, PointerSize};

use crate::diagnostic::Error;
pub(crate) use cfg::Cfg;
pub(crate) use platform::{Family, Platform, Representation, System, SystemNumber};

/// A pointer size and a byte order, and the system whose compilers lay out the structs.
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
        let vendor = if cfg!(target_vendor = "apple") { "apple" } else { "unknown" };
        let environments = [
            ("-msvc", cfg!(target_env = "msvc")),
            ("-gnu", cfg!(target_env = "gnu")),
            ("-musl", cfg!(target_env = "musl")),
        ];
        let environment = environments.iter().find(|known| known.1).map_or("", |known| known.0);
        let triple = format!("{}-{vendor}-{}{environment}", env::consts::ARCH, env::consts::OS);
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

    /// The first word of its triple.
    fn architecture(&self) -> &str {
        self.triple.split('-').next().unwrap_or_default()
    }

    pub(crate) fn triple(&self) -> &str {
        &self.triple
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
