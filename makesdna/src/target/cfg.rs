//! The options that `cfg` tests in a Rust header.

use std::env;

use dna_runtime::Endian;

use super::{Family, Platform, Target};

/// These follow from a triple.
const OF_TRIPLE: &str = "unix windows target_arch target_os target_family target_env target_vendor target_endian target_pointer_width";
/// These hold only where someone asks for them.
const ON_REQUEST: &str =
    "false feature test doc doctest docsrs clippy rustfmt miri fuzzing kani loom proc_macro";

/// A word of a triple, and the `target_os` that it means. The first match counts.
const OPERATING_SYSTEMS: [(&str, &str); 4] =
    [("android", "android"), ("darwin", "macos"), ("mingw", "windows"), ("wasi", "wasi")];

#[derive(Clone, Default)]
pub(crate) struct Cfg {
    /// An option without a value has an empty one.
    options: Vec<(String, String)>,
    /// Cargo tells of every option that holds.
    is_complete: bool,
    /// The crate turns features on by default, and nothing says which.
    pub has_default_features: bool,
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

impl Cfg {
    /// The options of the crate whose build script is running.
    pub fn from_cargo() -> Self {
        let mut cfg = Self { is_complete: true, ..Self::default() };
        for (variable, values) in env::vars_os() {
            let name = variable.to_str().and_then(|variable| variable.strip_prefix("CARGO_CFG_"));
            if let (Some(name), Some(values)) = (name, values.to_str()) {
                values.split(',').for_each(|value| cfg.set(&name.to_lowercase(), value));
            }
        }
        cfg
    }

    /// `not(name)` says that the option is unset.
    pub fn set(&mut self, name: &str, value: &str) {
        // No `cfg` can test for a NUL by accident.
        let unset = name.strip_prefix("not(").and_then(|name| name.strip_suffix(')'));
        let (name, value) = unset.map_or((name, value), |name| (name.trim(), "\0"));
        self.options.push((name.into(), value.into()));
    }

    /// Replaces all that tells of the target.
    pub fn retarget(&mut self, target: &Target) {
        self.options.retain(|(name, _)| !name.starts_with("target_") && !is_among(OF_TRIPLE, name));
        self.is_complete = false;
        let platform = Platform::of(target);
        let families =
            [("unix", platform.is_unix()), ("windows", platform.is_windows() && !target.is(&["uefi"]))];
        for (family, _) in families.into_iter().filter(|family| family.1) {
            self.set(family, "");
            self.set("target_family", family);
        }
        if platform.family == Family::Wasm {
            self.set("target_family", "wasm");
        }
        let (vendor, system, environment) = parts(target);
        self.set("target_arch", architecture(target, &platform));
        self.set("target_vendor", vendor);
        self.set("target_os", system);
        self.set("target_env", environment);
        self.set("target_endian", if target.endian == Endian::Big { "big" } else { "little" });
        self.set("target_pointer_width", &(8 * target.pointer_size.bytes()).to_string());
    }

    /// `None` if only the build knows.
    pub fn holds(&self, name: &str, value: &str) -> Option<bool> {
        let mut values =
            self.options.iter().filter(|option| option.0 == name).map(|option| &option.1).peekable();
        let is_known = self.is_complete
            || values.peek().is_some()
            || is_among(OF_TRIPLE, name)
            || (is_among(ON_REQUEST, name) && !(name == "feature" && self.has_default_features));
        is_known.then(|| values.any(|known| known == value))
    }
}

fn architecture<'a>(target: &'a Target, platform: &Platform) -> &'a str {
    let (narrow, wide) = match platform.family {
        _ if target.architecture() == "arm64ec" => return target.architecture(),
        Family::X86 => ("x86", "x86_64"),
        Family::Arm => ("arm", "aarch64"),
        Family::RiscV => ("riscv32", "riscv64"),
        Family::PowerPc => ("powerpc", "powerpc64"),
        Family::Mips if target.is(&["r6"]) => ("mips32r6", "mips64r6"),
        Family::Mips => ("mips", "mips64"),
        Family::Sparc => ("sparc", "sparc64"),
        Family::Wasm => ("wasm32", "wasm64"),
        _ => return target.architecture(),
    };
    if platform.is_64_bit { wide } else { narrow }
}

/// The vendor, the operating system and the environment. A triple may leave out the first and the last.
fn parts(target: &Target) -> (&str, &str, &str) {
    let mut words = target.triple().split('-').skip(1);
    let second = words.next().unwrap_or("unknown");
    let (vendor, system) = if matches!(second, "linux" | "none") || second.starts_with("wasi") {
        ("unknown", second)
    } else {
        (second, words.next().unwrap_or("unknown"))
    };
    let last = words.next().unwrap_or_default();
    let environment = ["gnu", "musl", "msvc", "uclibc", "ohos", "sgx", "sim", "macabi"]
        .into_iter()
        .find(|known| last.starts_with(known))
        .or(system.strip_prefix("wasi"));
    let known = OPERATING_SYSTEMS.iter().find(|known| target.is(&[known.0]));
    (vendor, known.map_or(system, |known| known.1), environment.unwrap_or_default())
}
