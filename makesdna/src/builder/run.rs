//! The pipeline, from the include list to the tables.

use std::env;
use std::path::{Path, PathBuf};

use super::trace::Trace;
use super::{Builder, Dna};
use crate::diagnostic::{Error, Fault};
use crate::diff::Diff;
use crate::dna::Generated;
use crate::input::{Inputs, Renames};
use crate::layout::{self, Layout, Portability};
use crate::rna;
use crate::rules::{Release, Rules};
use crate::scan;
use crate::source::Sources;
use crate::target::{Cfg, Platform, Target};

/// What a run leaves behind even if it fails.
#[derive(Default)]
pub(super) struct Record {
    pub watched: Vec<PathBuf>,
    /// The files that were looked for and are not there.
    pub missing: Vec<PathBuf>,
    pub variables: Vec<String>,
    pub trace: String,
}

/// The nearest folder that exists around a file that does not. It changes when the file arrives.
pub(super) fn folder_to_watch(missing: &Path) -> PathBuf {
    let mut folders = missing
        .ancestors()
        .skip(1)
        .map(|folder| if folder == Path::new("") { Path::new(".") } else { folder });
    folders.find(|folder| folder.is_dir()).unwrap_or(missing).into()
}

impl Builder {
    pub(super) fn run(&self, record: &mut Record) -> Result<Dna, Error> {
        let from_cargo = self.is_under_cargo().then(Target::from_cargo).flatten().transpose()?;
        let target = self.target.clone().or(from_cargo.clone()).unwrap_or_else(Target::host);
        let mut cfg = if from_cargo.is_some() { Cfg::from_cargo() } else { Cfg::default() };
        if from_cargo.as_ref() != Some(&target) {
            cfg.retarget(&target);
        }
        self.cfg.iter().for_each(|(name, value)| cfg.set(name, value));
        record.variables.push("DEBUG_SDNA".into());
        record
            .variables
            .extend(scan::compiler_variables(&target).into_iter().filter(|_| self.system_includes));
        // Most headers need nothing of the crate around them, so that is read only on a second attempt.
        let first = self.attempt(&target, &cfg, false, record).transpose();
        first
            .or_else(|| self.attempt(&target, &cfg, true, record).transpose())
            .unwrap_or_else(|| Err(no_tables()))
    }

    /// `None` if the crates around the headers have to be read too.
    fn attempt(
        &self,
        target: &Target,
        cfg: &Cfg,
        reads_crates: bool,
        record: &mut Record,
    ) -> Result<Option<Dna>, Error> {
        let level = self.debug_level()?;
        let (mut sources, mut faults) = (Sources::default(), Vec::new());
        let (inputs, renames) = self.find_inputs(&mut sources, &mut faults);
        let rules = self.blender.map(Release::of).or(inputs.release).map_or(Rules::Native, Rules::Blender);
        let portability =
            if self.strict || rules.is_blender() { Portability::Every } else { Portability::ThisTarget };
        let mut cfg = cfg.clone();
        cfg.has_default_features = !self.is_under_cargo()
            && inputs.entries.iter().any(|entry| scan::has_default_features(&entry.path));
        let cfg = &cfg;
        let (defines, include_dirs, system_includes) =
            (&self.defines, &self.include_dirs, self.system_includes);
        let reading =
            scan::Settings { rules, target, defines, include_dirs, system_includes, cfg, reads_crates };
        let schema = scan::scan(&inputs.entries, reading, &mut sources, &mut faults);

        let only = if schema.headers.is_empty() { &[][..] } else { &self.only };
        let settings = layout::Settings { target, rules, portability, renames: &renames, only };
        let layout = Layout::compute(&schema, &sources, settings, &mut faults);
        if layout.misses_crate
            && !reads_crates
            && inputs.entries.iter().any(|entry| scan::crate_roots(&entry.path).next().is_some())
        {
            return Ok(None);
        }
        if let Rules::Blender(release) = rules {
            faults.extend(layout::check_for_blender(release, target.pointer_size, &schema, &layout));
        }
        if inputs.tree_renames.is_none() {
            faults.extend(renames.unused(&schema));
        }
        if self.strict {
            faults = faults.into_iter().map(Fault::without_guessing).collect();
        }
        // With faulty headers, what follows would mostly repeat the faults in other words.
        let build = || layout::build_tables(&schema, &layout, settings);
        let sdna = faults
            .iter()
            .all(Fault::is_warning)
            .then(build)
            .and_then(|built| built.map_err(|fault| faults.push(fault)).ok());
        let mut definitions = None;
        if let Some(sdna) = &sdna {
            if !self.process_lists.is_empty() {
                definitions = Some(rna::scan(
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
        (record.watched, record.missing) = (sources.watched.clone(), std::mem::take(&mut sources.missing));
        record.missing.sort();
        record.missing.dedup();
        let mut folders: Vec<_> = record.missing.iter().map(|missing| folder_to_watch(missing)).collect();
        folders.dedup();
        sources.watched.append(&mut folders);

        let outcome = Error::sort(faults, &sources);
        let trace = Trace {
            level,
            sources: &sources,
            schema: &schema,
            layout: &layout,
            renames: &renames,
            is_narrowed: !only.is_empty(),
        };
        record.trace = trace.render(sdna.as_ref().filter(|_| outcome.is_ok()));
        let (warnings, tables) = (outcome?, sdna.ok_or_else(no_tables)?.into());
        let (platform, defines) = (Platform::of(target), defines.clone());
        let generated = Generated { sources, schema, layout, tables, rules, platform, defines };
        Ok(Some(Dna { generated, rna: definitions, warnings, depfile: self.depfile.clone() }))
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
        let absent = self.include_dirs.iter().filter(|folder| !folder.is_dir());
        faults.extend(absent.map(|folder| {
            Fault::new(None, format!("the include folder `{}` does not exist", folder.display()))
                .help("check the path")
                .warning()
        }));
        let files = inputs.tree_renames.iter().chain(&self.renames);
        faults.extend(files.filter_map(|path| renames.read(path, sources).err()));
        (inputs, renames)
    }
}

fn no_tables() -> Error {
    Error::new("the headers give no tables")
}
