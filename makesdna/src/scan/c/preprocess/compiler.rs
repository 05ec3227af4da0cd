//! Asks the target's C compiler for its folders and macros.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use dna_runtime::Endian;

use crate::diagnostic::Fault;
use crate::schema::Syntax;
use crate::target::{Family, Platform, System, Target};

/// Each changes layouts in a way that no macro tells of.
const LAYOUT_FLAGS: [&str; 6] = [
    "-fshort-enums",
    "-fpack-struct",
    "-malign-double",
    "-mms-bitfields",
    "-mno-ms-bitfields",
    "-fms-extensions",
];

pub(super) struct Compiler {
    /// The program, then its arguments.
    words: Vec<String>,
    pub folders: Vec<PathBuf>,
    /// As `#define` lines.
    pub macros: String,
}

/// The variables that may name the compiler, as the `cc` crate reads them. The first that is set counts.
pub(crate) fn variables(target: &Target) -> [String; 4] {
    let triple = target.triple();
    [
        format!("CC_{triple}"),
        format!("CC_{}", triple.replace(['-', '.'], "_")),
        "TARGET_CC".into(),
        "CC".into(),
    ]
}

impl Compiler {
    pub fn find(target: &Target, syntax: Syntax) -> Result<Self, Fault> {
        let platform = Platform::of(target);
        let named =
            variables(target).iter().find_map(|name| env::var(name).ok().filter(|cc| !cc.trim().is_empty()));
        // Microsoft's compiler cannot list its macros, and takes its folders from this variable.
        if let (None, System::Msvc, Some(folders)) = (&named, platform.system, env::var_os("INCLUDE")) {
            let folders = env::split_paths(&folders).collect();
            return Ok(Self { words: Vec::new(), folders, macros: target.predefined_macros() });
        }
        let named = named.unwrap_or_else(|| "cc".into());
        let mut words: Vec<_> = if PathBuf::from(&named).is_file() {
            vec![named.clone()]
        } else {
            named.split_whitespace().map(String::from).collect()
        };
        if let Some(flag) = words.iter().find(|word| LAYOUT_FLAGS.iter().any(|flag| word.starts_with(flag))) {
            return Err(Fault::new(
                None,
                format!("`{flag}` in `CC` changes layouts, which makesdna cannot follow"),
            )
            .help("remove it, and say the same in the headers with attributes or `#pragma pack`"));
        }
        words.extend(["-x", if syntax == Syntax::Cxx { "c++" } else { "c" }].map(String::from));
        let plain = Self::ask(words.clone()).map_err(|cause| {
            Fault::new(None, format!("cannot ask `{named}` for its system headers: {cause}"))
                .help("set `CC` to gcc or clang, or name the folders with `-I`")
        })?;
        let flags = [format!("--target={}", target.triple()), "-m32".into(), "-mx32".into()];
        let others =
            flags.into_iter().filter_map(|flag| Self::ask([words.clone(), vec![flag]].concat()).ok());
        [plain].into_iter().chain(others).find(|compiler| compiler.serves(&platform)).ok_or_else(|| {
            let (triple, bytes) = (target.triple(), platform.pointer_size.bytes());
            let message = format!(
                "`{named}` does not compile for {triple}, {}-endian with {bytes}-byte pointers",
                platform.endian
            );
            Fault::new(None, message)
                .help("set `CC` to that target's compiler, and name the target with `--target`")
        })
    }

    fn ask(words: Vec<String>) -> Result<Self, String> {
        let (macros, log) = run(&words, &["-dM", "-v"], "")?;
        let listed = log.lines().skip_while(|line| !line.starts_with("#include <...>")).skip(1);
        let folders = listed.map_while(|line| line.strip_prefix(' ')).map(PathBuf::from).collect();
        let lines = macros.lines().filter(|line| !line.starts_with("#define __has_"));
        Ok(Self { words, folders, macros: lines.flat_map(|line| [line, "\n"]).collect() })
    }

    fn serves(&self, platform: &Platform) -> bool {
        let has = |definition: &str| self.macros.contains(&format!("#define {definition}"));
        let family = match (platform.family, platform.is_64_bit) {
            (Family::X86, true) => "__x86_64__",
            (Family::X86, false) => "__i386__",
            (Family::Arm, true) => "__aarch64__",
            (Family::Arm, false) => "__arm__",
            (Family::Wasm, _) => "__wasm",
            (Family::RiscV, _) => "__riscv",
            (Family::PowerPc, _) => "__powerpc",
            (Family::Mips, _) => "__mips",
            (Family::S390, _) => "__s390",
            (Family::Sparc, _) => "__sparc",
            (Family::LoongArch, _) => "__loongarch",
            (Family::M68k | Family::Other, _) => "",
        };
        let systems = [
            ("_MSC_VER ", System::Msvc),
            ("__MINGW32__ ", System::MinGw),
            ("__APPLE__ ", System::Apple),
            ("__ANDROID__ ", System::Android),
        ];
        has(family)
            && has(&format!("__SIZEOF_POINTER__ {}", platform.pointer_size.bytes()))
            && has("__BYTE_ORDER__ __ORDER_BIG_ENDIAN__") == (platform.endian == Endian::Big)
            && systems.iter().all(|&(name, system)| has(name) == (platform.system == system))
    }

    /// The value of a question such as `__has_attribute(cold)`.
    pub fn answer(&self, question: &str) -> Option<i128> {
        run(&self.words, &["-P"], question).ok()?.0.trim().trim_end_matches('L').parse().ok()
    }
}

/// Preprocesses `text`, and returns standard output and standard error.
fn run(words: &[String], flags: &[&str], text: &str) -> Result<(String, String), String> {
    let (program, arguments) = words.split_first().ok_or("there is no compiler")?;
    let mut command = Command::new(program);
    command.args(arguments).args(flags).args(["-E", "-"]).env("LC_ALL", "C");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = piped.spawn().and_then(|mut child| {
        // A compiler that ends without reading says why on standard error.
        _ = child.stdin.take().map(|mut input| writeln!(input, "{text}"));
        child.wait_with_output()
    });
    let output = output.map_err(|cause| cause.to_string())?;
    let [out, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let complaint = log.lines().find(|line| line.contains("error")).map(String::from);
    if output.status.success() {
        Ok((out, log))
    } else {
        Err(complaint.unwrap_or_else(|| output.status.to_string()))
    }
}
