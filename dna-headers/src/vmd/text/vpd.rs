//! Reads and writes a pose as VPD.
//!
//! The text is handled as bytes, since MMD may cut a name inside a character. No mark that matters here can be the
//! second byte of a character, except the braces, which are only looked for outside names.

use std::io::Write;

use dna_runtime::Result;

use super::decode::decode;
use super::value;
use crate::dna::{VmdBoneFrame, VmdMorphFrame};
use crate::vmd::error::{error, within};
use crate::vmd::key::Key;
use crate::vmd::name::Name;
use crate::vmd::{Encoding, Motion, Section, Track, Warning, WarningKind};

const SIGNATURE: &str = "Vocaloid Pose Data file";
const MODEL_END: &[u8] = b".osm";

fn before<'a>(line: &'a [u8], mark: &[u8]) -> &'a [u8] {
    line[..line.windows(mark.len()).position(|window| window == mark).unwrap_or(line.len())].trim_ascii()
}

/// The lines that hold more than a comment, each with its number.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    // DOS editors end a file with Ctrl-Z, and some programs with a NUL.
    let text = &text[..text.iter().rposition(|byte| !b"\0\x1a".contains(byte)).map_or(0, |last| last + 1)];
    let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    (1..)
        .zip(text.split(move |&byte| byte == end).map(|line| before(line, b"//")))
        .filter(|line| !line.1.is_empty())
}

struct Reader {
    /// That of the bytes which are being read.
    source: Encoding,
    motion: Motion,
}

impl Motion {
    /// Reads a VPD pose as keys at frame 0.
    ///
    /// The text may be in `encoding`, as MMD writes it, or in UTF-8 or UTF-16. A name that is too long for a key is
    /// cut as MMD cuts it, with a [warning](Motion::warnings).
    ///
    /// ```
    /// use dna_headers::vmd::{Encoding, Motion};
    ///
    /// let text = "Vocaloid Pose Data file\nmiku.osm;\n1;\nBone0{頭\n0,1.5,0;\n0,0,0,1;\n}\n";
    /// let pose = Motion::from_vpd(text.as_bytes(), Encoding::CP932)?;
    /// assert_eq!(pose.tracks().bone("頭")?.sample(0.0).translation, [0.0, 1.5, 0.0]);
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn from_vpd(bytes: &[u8], encoding: Encoding) -> Result<Self> {
        let motion = Self { encoding, ..Self::default() };
        if bytes.starts_with(SIGNATURE.as_bytes()) && str::from_utf8(bytes).is_err() {
            return Reader { source: encoding, motion }.read(bytes);
        }
        Reader { source: Encoding(encoding_rs::UTF_8), motion }.read(decode(bytes, encoding)?.as_bytes())
    }

    /// Writes the bones and morphs as a VPD pose. It fails if one has several keys: [`Motion::trim`] picks a frame.
    pub fn write_vpd(&self, out: impl Write) -> Result<()> {
        let (tracks, mut out) = (self.tracks(), std::io::BufWriter::new(out));
        if tracks.bones.is_empty() && tracks.morphs.is_empty() && self.last_frame().is_some() {
            return Err(error!(Value, "a pose holds bones and morphs, and this motion has neither"));
        }
        let model = self
            .model
            .as_bytes()
            .iter()
            .map(|&byte| if byte < b' ' || b"/;".contains(&byte) { b'_' } else { byte });
        out.write_all(&[SIGNATURE.as_bytes(), b"\r\n\r\n", &model.collect::<Vec<_>>(), MODEL_END].concat())?;
        write!(out, ";\r\n{};\r\n\r\n", tracks.bones.len())?;
        for (index, track) in tracks.bones.iter().enumerate() {
            let pose = track.sample(0.0);
            write_block(&mut out, "Bone", index, track, &[&pose.translation, &pose.rotation])?;
        }
        for (index, track) in tracks.morphs.iter().enumerate() {
            write_block(&mut out, "Morph", index, track, &[&[track.sample(0.0)]])?;
        }
        Ok(out.flush()?)
    }

    /// What [`Motion::write_vpd`] leaves out.
    pub(super) fn lost_in_vpd(&self) -> Vec<Warning> {
        let mut switches = self
            .properties
            .iter()
            .flat_map(|key| key.ik.iter().map(|state| state.enabled).chain([key.visible]));
        let lost = [
            (!self.cameras.is_empty(), "the camera"),
            (!self.lights.is_empty(), "the light"),
            (!self.shadows.is_empty(), "the shadow"),
            (switches.any(|switch| !switch.get()), "that an IK bone or the model is switched off"),
        ];
        let lost = lost.iter().filter(|(is_lost, _)| *is_lost);
        lost.map(|(_, what)| Warning::new(WarningKind::Lost, format!("a pose cannot hold {what}"))).collect()
    }
}

fn write_block<K: Key>(
    out: &mut impl Write,
    title: &str,
    index: usize,
    track: &Track<'_, K>,
    lists: &[&[f32]],
) -> Result<()> {
    let name = track.stored_name();
    let fault = if track.keys().len() > 1 {
        "has several keys, but a pose is one frame; choose it with `makesdna vmd convert --frame`"
    } else if name.bytes().iter().any(|&byte| byte < b' ')
        || name.bytes().windows(2).any(|pair| pair == b"//")
    {
        "has a NUL, a control character or `//` in its name, which a pose cannot hold; rename it"
    } else if !lists.concat().iter().all(|number| number.is_finite()) {
        "has a number that is not finite"
    } else {
        write!(out, "{title}{index}{{")?;
        out.write_all(name.bytes())?;
        for list in lists {
            let numbers: Vec<_> = list.iter().map(|number| format!("{number:.6}")).collect();
            write!(out, "\r\n  {};", numbers.join(","))?;
        }
        return Ok(out.write_all(b"\r\n}\r\n\r\n")?);
    };
    Err(error!(Value, "the {} {:?} {fault}", K::SECTION, track.name()))
}

impl Reader {
    fn read(mut self, text: &[u8]) -> Result<Motion> {
        let mut lines = lines(text);
        if !lines.next().is_some_and(|(_, line)| line.eq_ignore_ascii_case(SIGNATURE.as_bytes())) {
            return Err(error!(UnknownFormat, "line 1: a VPD pose starts with the line \"{SIGNATURE}\""));
        }
        let mut statement = |what| match lines.next() {
            Some((number, line)) if line.contains(&b';') => Ok((number, before(line, b";"))),
            Some((number, _)) => Err(error!(Damaged, "line {number}: {what} and `;` are needed here")),
            None => Err(error!(Damaged, "the file ends before {what}")),
        };
        let ((model_line, model), (count_line, count)) =
            (statement("the model's name")?, statement("the number of bones")?);
        let at = |line: usize| move |cause| within(format_args!("line {line}"), cause);
        // Nothing depends on the model's name, so a pose is not refused for it.
        match self.name("model", model.strip_suffix(MODEL_END).unwrap_or(model)) {
            Ok(name) => self.motion.model = name.stored(),
            Err(cause) => self
                .motion
                .notes
                .push(Warning::new(WarningKind::Lost, format!("line {model_line} is left out: {cause}"))),
        }
        let count = value::whole(&String::from_utf8_lossy(count), u32::MAX).map_err(at(count_line))? as usize;

        while let Some((number, line)) = lines.next() {
            self.block(line, lines.by_ref().map(|line| line.1)).map_err(at(number))?;
        }
        let found = self.motion.bones.len();
        // Some tools count the morphs too.
        if count != found && count != found + self.motion.morphs.len() {
            let message =
                format!("line {count_line} says that there are {count} bones, but there are {found}");
            self.motion.notes.push(Warning::new(WarningKind::Value, message));
        }
        Ok(self.motion)
    }

    fn block<'a>(&mut self, first: &[u8], rest: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let mut halves = first.splitn(2, |&byte| byte == b'{');
        let title = String::from_utf8_lossy(halves.next().unwrap_or_default());
        let title = title.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == ' ');
        let section =
            [Section::Bone, Section::Morph].into_iter().find(|it| it.name().eq_ignore_ascii_case(title));
        let (Some(section), Some(name)) = (section, halves.next()) else {
            return Err(error!(Damaged, "a line such as `Bone0{{NAME` or `Morph0{{NAME` is needed here"));
        };
        let name = self.name(section.name(), name.trim_ascii())?;
        let place = format!("the {section} {:?}", name.text(self.motion.encoding));
        let lists = numbers(rest).map_err(|cause| within(&place, cause))?;
        match (section, &lists.iter().map(Vec::as_slice).collect::<Vec<_>>()[..]) {
            (Section::Bone, &[&[x, y, z], &[i, j, k, w]]) => {
                let key = VmdBoneFrame::new(name.stored(), 0);
                self.motion.bones.push(VmdBoneFrame {
                    translation: [x, y, z],
                    rotation: [i, j, k, w],
                    ..key
                });
            }
            (Section::Bone, _) => {
                return Err(error!(Damaged, "{place} needs `x,y,z;` and `x,y,z,w;`, with decimal points"));
            }
            (_, &[&[weight]]) => {
                self.motion.morphs.push(VmdMorphFrame { name: name.stored(), frame: 0, weight })
            }
            _ => return Err(error!(Damaged, "{place} needs one weight, with a decimal point")),
        }
        Ok(())
    }

    fn name<const N: usize>(&mut self, owner: &str, bytes: &[u8]) -> Result<Name<N>> {
        let (text, encoding) = (self.source.0.decode_without_bom_handling(bytes).0, self.motion.encoding);
        let bytes = if self.source == encoding { bytes.to_vec() } else { encoding.bytes(&text)? };
        if bytes.len() > N {
            let message = format!("the {owner} name {text:?} is cut to the {N} bytes that a motion holds");
            self.motion.notes.push(Warning::new(WarningKind::Lost, message));
        }
        Ok(Name::cut(&bytes))
    }
}

/// The lists of numbers up to a closing brace.
fn numbers<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Result<Vec<Vec<f32>>> {
    let mut lists = Vec::new();
    for line in lines.map(String::from_utf8_lossy).take_while(|line| !line.contains('{')) {
        for list in line.strip_suffix('}').unwrap_or(&line).split(';').filter(|list| !list.trim().is_empty())
        {
            lists.push(list.split(',').map(|number| value::float(number.trim())).collect::<Result<_>>()?);
        }
        if line.ends_with('}') {
            return Ok(lists);
        }
    }
    Err(error!(Damaged, "its `}}` is missing"))
}
