//! The entry point: the settings of a run, and what it tells Cargo and the console.

mod depfile;
mod files;
mod formats;
mod loaded;
mod run;
mod trace;

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Fault};
use crate::input::Input;
use crate::rules::BlenderVersion;
use crate::target::Target;
pub use formats::{Format, Output};
pub use loaded::{Dna, Summary};
use run::Record;

/// Whom a run talks to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Console {
    /// In a build script Cargo gives the target and the features, and is told of inputs, warnings and the trace.
    /// Elsewhere this is [`Console::Stdout`].
    #[default]
    Cargo,
    /// Cargo's variables are ignored, and the trace goes to standard output.
    Stdout,
    /// The same, with the trace on standard error.
    Stderr,
}

/// Describes a run of the generator.
///
/// In a build script the defaults come from Cargo: the target, and `OUT_DIR`.
///
/// ```
/// let dna = makesdna::Builder::new()
///     .header_text("light.h", "typedef struct { char kind; float power; } Light;")
///     .load()?;
/// let light = dna.schema().require_struct("Light").unwrap();
/// assert_eq!(light.require_member("power").unwrap().offset(), 4);
/// # Ok::<(), makesdna::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `generate` or `load` is called"]
pub struct Builder {
    inputs: Vec<Input>,
    defines: String,
    include_dirs: Vec<PathBuf>,
    system_includes: bool,
    cfg: Vec<(String, String)>,
    only: Vec<String>,
    console: Console,
    depfile: Option<PathBuf>,
    renames: Vec<PathBuf>,
    blender: Option<BlenderVersion>,
    blender_folder: Option<PathBuf>,
    strict: bool,
    baselines: Vec<PathBuf>,
    process_lists: Vec<PathBuf>,
    target: Option<Target>,
    debug: Option<u8>,
    out_dir: Option<PathBuf>,
    formats: Option<Vec<Format>>,
}

impl Builder {
    /// A run with no headers yet.
    pub fn new() -> Self {
        Self::default()
    }

    fn input(mut self, input: Input) -> Self {
        self.inputs.push(input);
        self
    }

    /// Adds the headers of a list file: one a line, relative to the list, with `#` comments.
    pub fn include_list(self, path: impl AsRef<Path>) -> Self {
        self.input(Input::List(path.as_ref().into()))
    }

    /// Adds one `.rs` or `.h` header.
    pub fn header(self, path: impl AsRef<Path>) -> Self {
        self.input(Input::Header(path.as_ref().into()))
    }

    /// Adds a header that is not on disk. The extension of `name` gives its language.
    pub fn header_text(self, name: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Self {
        self.input(Input::Text(name.as_ref().into(), text.as_ref().into()))
    }

    /// Adds an include list, a header, a folder, or the `source/blender/makesdna` folder of a Blender tree.
    pub fn source(self, path: impl AsRef<Path>) -> Self {
        self.input(Input::Any(path.as_ref().into()))
    }

    /// Adds the RNA definitions of a list file: a definition file a line, optionally followed by its API file.
    pub fn process_list(mut self, path: impl AsRef<Path>) -> Self {
        self.process_lists.push(path.as_ref().into());
        self
    }

    /// Defines a macro for C headers, as `-D` does: `NAME` or `NAME=VALUE`.
    pub fn define(mut self, definition: &str) -> Self {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        self.defines += &format!("#define {} {}\n", name.trim(), value.replace('\n', " "));
        self
    }

    /// Adds a folder that `#include` searches, as `-I` does.
    pub fn include_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.include_dirs.push(folder.as_ref().into());
        self
    }

    /// Asks the target's C compiler for its folders and macros, so that system headers are read too.
    ///
    /// That is `cc`, or what `CC_<target>`, `TARGET_CC` or `CC` names.
    pub fn system_includes(mut self, system_includes: bool) -> Self {
        self.system_includes = system_includes;
        self
    }

    /// Makes a `cfg` option of Rust headers hold: `NAME`, or `NAME="VALUE"` such as `feature="net"`.
    /// `not(NAME)` says that one does not.
    ///
    /// In a build script, those of the crate that is being built hold already.
    pub fn cfg(mut self, option: &str) -> Self {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        self.cfg.push((name.trim().into(), value.trim().trim_matches('"').into()));
        self
    }

    /// Stores only these structs and what they embed. No other has to be storable.
    ///
    /// A name is a tag, a typedef or a path, from a listed header or from one that those include.
    pub fn only(mut self, structs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.only.extend(
            structs.into_iter().map(|name| name.as_ref().trim().to_owned()).filter(|name| !name.is_empty()),
        );
        self
    }

    /// Chooses whom the run talks to. A program that a build script may start should not be [`Console::Cargo`].
    pub fn console(mut self, console: Console) -> Self {
        self.console = console;
        self
    }

    /// With the outputs, also writes a Make rule that lists the inputs, for Make, Ninja and CMake's `DEPFILE`.
    pub fn depfile(mut self, path: impl AsRef<Path>) -> Self {
        self.depfile = Some(path.as_ref().into());
        self
    }

    /// Reads stored names from a file of `DNA_STRUCT_RENAME` and `DNA_STRUCT_RENAME_MEMBER` lines.
    pub fn renames(mut self, path: impl AsRef<Path>) -> Self {
        self.renames.push(path.as_ref().into());
        self
    }

    /// Follows the rules of this Blender release. For a Blender tree the release is detected.
    pub fn blender(mut self, version: BlenderVersion) -> Self {
        self.blender = Some(version);
        self
    }

    /// Follows the rules and renames of the tree that `folder` is the `makesdna` folder of, without adding its
    /// headers. Outside a tree that means the rules of the newest Blender.
    pub fn blender_rules_of(mut self, folder: impl AsRef<Path>) -> Self {
        self.blender_folder = Some(folder.as_ref().into());
        self
    }

    /// Refuses what ties a layout to one system: a gap between members, `long`, `usize`, bit-fields and unions.
    /// A guess that would be a warning is an error too.
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Fails if the headers would no longer read in full a value that was stored with this `dna.json`.
    ///
    /// Commit that file with each release. [`Diff`](crate::Diff) has the details of the check.
    pub fn deny_loss(mut self, dna_json: impl AsRef<Path>) -> Self {
        self.baselines.push(dna_json.as_ref().into());
        self
    }

    /// Lays out for this target. The default is Cargo's target in a build script, and else the host.
    pub fn target(mut self, target: Target) -> Self {
        self.target = Some(target);
        self
    }

    /// Sets the level of the debugSDNA trace, from 0 to 4. The default is the `DEBUG_SDNA` variable.
    ///
    /// The trace goes to standard output, or in a build script to `debugSDNA.log` in the output folder.
    pub fn debug(mut self, level: u8) -> Self {
        self.debug = Some(level);
        self
    }

    /// Writes into this folder. The default is `OUT_DIR`.
    pub fn out_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.out_dir = Some(folder.as_ref().into());
        self
    }

    /// Chooses what [`Builder::generate`] writes. The default is [`Format::Rust`] and [`Format::Bin`], and
    /// with a process list also [`Format::Rna`].
    pub fn emit(mut self, formats: impl IntoIterator<Item = Format>) -> Self {
        self.formats = Some(formats.into_iter().collect());
        self
    }

    /// Reads the headers, and writes each output that changed. After an error, none is touched.
    pub fn generate(&self) -> Result<Summary, Error> {
        let out_dir = self.resolved_out_dir().ok_or_else(|| {
            Fault::new(None, "there is no output folder").help("outside build.rs, call `Builder::out_dir`")
        })?;
        let usual =
            &[Format::Rust, Format::Bin, Format::Rna][..if self.process_lists.is_empty() { 2 } else { 3 }];
        self.load()?.write(out_dir, self.formats.as_deref().unwrap_or(usual))
    }

    /// Reads the headers and lays them out, but generates no file.
    pub fn load(&self) -> Result<Dna, Error> {
        let mut record = Record::default();
        let result = crate::threads::with_deep_stack(|| self.run(&mut record)).and_then(|result| result);
        let Record { watched, missing, variables, trace } = record;
        let trace = dna_runtime::internal::printable(&trace).into_owned();
        let Some(cargo_out) = env::var_os("OUT_DIR").filter(|_| self.is_under_cargo()) else {
            // A closed pipe is the reader's choice, not a failure.
            _ = match self.console {
                Console::Stderr => std::io::stderr().write_all(trace.as_bytes()),
                _ => std::io::stdout().write_all(trace.as_bytes()),
            };
            return result;
        };
        // A line end in a path would start a directive of its own.
        if let Some(path) = watched
            .iter()
            .chain(&missing)
            .chain(&self.out_dir)
            .find(|path| path.to_string_lossy().contains(['\n', '\r']))
        {
            let fault =
                Fault::new(None, format!("Cargo cannot be told of {path:?}, which has a line end in it"));
            return Err(fault.help("rename it").into());
        }
        variables.iter().for_each(|name| println!("cargo:rerun-if-env-changed={name}"));
        watched.iter().for_each(|path| println!("cargo:rerun-if-changed={}", path.display()));
        let cargo_out = Path::new(&cargo_out).canonicalize().unwrap_or_default();
        for path in missing {
            // Cargo looks at all that lies below a folder, and would find its own output changed. A file that is
            // missing also counts as changed, but at least names the cause.
            let folder = run::folder_to_watch(&path);
            let holds_output = folder.canonicalize().is_ok_and(|folder| cargo_out.starts_with(folder));
            println!("cargo:rerun-if-changed={}", if holds_output { path } else { folder }.display());
        }
        for warning in result.iter().flat_map(Dna::warnings) {
            warning.to_string().lines().for_each(|line| println!("cargo:warning={line}"));
        }
        if let Some(folder) = self.resolved_out_dir().filter(|_| !trace.is_empty()) {
            let log = folder.join("debugSDNA.log");
            files::write_all(&[(log.clone(), trace.into())])?;
            println!("cargo:warning=the debugSDNA trace is in {}", log.display());
        }
        result
    }

    fn resolved_out_dir(&self) -> Option<PathBuf> {
        self.out_dir.clone().or_else(|| env::var_os("OUT_DIR").map(Into::into))
    }

    fn is_under_cargo(&self) -> bool {
        self.console == Console::Cargo && env::var_os("CARGO_CFG_TARGET_POINTER_WIDTH").is_some()
    }
}
