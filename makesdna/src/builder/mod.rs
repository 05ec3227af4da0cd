//! The entry point: settings, and the pipeline that they drive.

mod files;
mod formats;
mod loaded;
mod trace;

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Fault};
use crate::diff::Diff;
use crate::dna::Generated;
use crate::input::{Input, Inputs, Renames};
use crate::layout::{self, Layout, Padding, Settings};
use crate::rules::{BlenderVersion, Release, Rules};
use crate::scan;
use crate::source::Sources;
use crate::target::Target;
pub use formats::{Format, Output};
pub use loaded::{Dna, Summary};
use trace::Trace;

/// Parsers and the layout recurse to their stated limits, which needs more stack than a thread usually has.
const STACK_BYTES: usize = 128 << 20;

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

    /// Makes a gap between members an error, where it would become a `_padN` member.
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Fails if the headers would no longer read in full a value that was stored with this `dna.json`.
    ///
    /// Commit that file with each release. [`Diff`] has the details of the check.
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
        let (mut watched, mut trace) = (Vec::new(), String::new());
        let result = with_deep_stack(|| self.run(&mut watched, &mut trace)).and_then(|result| result);
        if !in_build_script() {
            // A closed pipe is the reader's choice, not a failure.
            _ = std::io::stdout().write_all(trace.as_bytes());
            return result;
        }
        println!("cargo:rerun-if-env-changed=DEBUG_SDNA");
        watched.iter().for_each(|path| println!("cargo:rerun-if-changed={}", path.display()));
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

    fn debug_level(&self) -> Result<u8, Error> {
        let text = self.debug.map(|level| level.to_string()).or_else(|| env::var("DEBUG_SDNA").ok());
        let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(0) };
        text.trim().parse().ok().filter(|&level| level <= 4).ok_or_else(|| {
            Fault::new(None, format!("`{text}` is not a debug level"))
                .help("`DEBUG_SDNA` and `debug` take 0 to 4")
                .into()
        })
    }

    fn run(&self, watched: &mut Vec<PathBuf>, trace: &mut String) -> Result<Dna, Error> {
        let level = self.debug_level()?;
        let target =
            self.target.clone().map(Ok).or_else(Target::from_cargo).unwrap_or_else(|| Ok(Target::host()))?;
        let (mut sources, mut faults) = (Sources::default(), Vec::new());
        let (inputs, renames) = self.find_inputs(&mut sources, &mut faults);
        let release = self.blender.map(Release::of).or(inputs.release);
        let rules = release.map_or(Rules::Native, Rules::Blender);
        let padding = if self.strict || rules.is_blender() { Padding::Refuse } else { Padding::Add };
        let settings = Settings { target: &target, rules, padding, renames: &renames };

        let schema = scan::scan(&inputs.entries, rules, &target, &self.defines, &mut sources, &mut faults);
        let layout = Layout::compute(&schema, &sources, settings, &mut faults);
        let sdna = layout::build_tables(&schema, &layout, settings).map_err(|fault| faults.push(fault)).ok();

        if inputs.tree_renames.is_none() {
            faults.extend(renames.unused(&schema));
        }
        // With faulty headers, these checks would mostly repeat the faults in other words.
        let mut rna = None;
        if let Some(sdna) = sdna.as_ref().filter(|_| faults.iter().all(Fault::is_warning)) {
            if !self.process_lists.is_empty() {
                rna = Some(crate::rna::scan(
                    &self.process_lists,
                    &schema,
                    &layout,
                    target.endian,
                    &mut sources,
                    &mut faults,
                ));
            }
            faults.extend(
                self.baselines.iter().flat_map(|path| Diff::faults(path, sdna, &schema, &mut sources)),
            );
        }
        watched.clone_from(&sources.watched);
        let outcome = Error::sort(faults, &sources);
        let tables = sdna.as_ref().filter(|_| outcome.is_ok());
        *trace = Trace { level, sources: &sources, schema: &schema, layout: &layout, renames: &renames }
            .render(tables);
        let warnings = outcome?;
        let tables = sdna.ok_or_else(|| Error::new("the headers give no tables"))?.into();
        Ok(Dna::new(
            Generated { sources, schema, layout, tables, rules, defines: self.defines.clone() },
            rna,
            warnings,
        ))
    }

    fn find_inputs(&self, sources: &mut Sources, faults: &mut Vec<Fault>) -> (Inputs, Renames) {
        let (mut inputs, mut renames) = (Inputs::default(), Renames::default());
        if self.inputs.is_empty() {
            faults
                .push(Fault::new(None, "there are no headers").help("call `include_list` or `header` first"));
        }
        faults.extend(self.inputs.iter().filter_map(|input| inputs.add(input, sources).err()));
        if let Some(folder) = &self.blender_folder {
            inputs.adopt_tree(folder, sources);
            inputs.release.get_or_insert(Release::LATEST);
        } else if inputs.in_tree && inputs.release.is_none() && self.blender.is_none() {
            faults.push(
                Fault::new(
                    None,
                    "this is a Blender tree, but blenkernel/BKE_blender_version.h does not give its version",
                )
                .help("name the release with `--blender VERSION`"),
            );
            inputs.entries.clear();
        }
        let files = inputs.tree_renames.iter().chain(&self.renames);
        faults.extend(files.filter_map(|path| renames.read(path, sources).err()));
        (inputs, renames)
    }
}

fn in_build_script() -> bool {
    env::var_os("CARGO_CFG_TARGET_POINTER_WIDTH").is_some() && env::var_os("OUT_DIR").is_some()
}

/// Runs `work` on a thread of its own, which also frees syn's record of the files that it parsed.
fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
