//! Draws a track's values over time as SVG.

use std::fmt::{self, Write};

use super::Track;
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdLightFrame, VmdMorphFrame};

const WIDTH: f64 = 900.0;
const LEFT: f64 = 84.0;
const RIGHT: f64 = WIDTH - 104.0;
const TITLE_HEIGHT: f64 = 56.0;
const PANEL_HEIGHT: f64 = 190.0;
/// The room under a panel for its frame axis.
const PANEL_GAP: f64 = 62.0;
const SAMPLES: u32 = 720;
/// More keys than this would hide the line under their dots.
const MOST_DOTS: usize = 240;
/// Red, green and blue as on a 3D gizmo, in shades that differ under colour blindness too.
const COLORS: [&str; 4] = ["#d55e00", "#009e73", "#0072b2", "#555555"];
/// Later lines have gaps, so that those under them show where values are equal.
const DASHES: [&str; 4] = ["none", "12 4", "5 4", "2 4"];
const XYZ: &[&str] = &["x", "y", "z"];

/// The label of the value axis, and the names of the lines.
type Panel = (&'static str, &'static [&'static str]);

impl Track<'_, VmdBoneFrame> {
    /// An SVG chart of the translation and the rotation over time, with a dot on each key.
    pub fn to_svg(&self) -> String {
        let panels = [("translation", XYZ), ("rotation (quaternion)", &["x", "y", "z", "w"][..])];
        let mut previous = [0.0; 4];
        Chart::new(format!("Bone {}", self.name()), &self.frames, &panels, |frame| {
            let mut pose = self.sample(frame);
            // A quaternion and its negative are one rotation, so a change of sign is no jump.
            if pose.rotation.iter().zip(previous).map(|(a, b)| a * b).sum::<f32>() < 0.0 {
                pose.rotation = pose.rotation.map(|part| -part);
            }
            previous = pose.rotation;
            [&pose.translation[..], &pose.rotation].concat()
        })
        .to_string()
    }
}

impl Track<'_, VmdMorphFrame> {
    /// An SVG chart of the weight over time, with a dot on each key.
    pub fn to_svg(&self) -> String {
        let title = format!("Morph {}", self.name());
        Chart::new(title, &self.frames, &[("weight", &["weight"])], |frame| vec![self.sample(frame)])
            .to_string()
    }
}

impl Track<'_, VmdCameraFrame> {
    /// An SVG chart of the target, angles, distance and field of view over time, with a dot on each key.
    pub fn to_svg(&self) -> String {
        let panels = [
            ("target", XYZ),
            ("rotation (degrees)", XYZ),
            ("distance", &["distance"]),
            ("field of view (degrees)", &["fov"]),
        ];
        Chart::new("Camera".to_owned(), &self.frames, &panels, |frame| {
            let pose = self.sample(frame);
            [&pose.target[..], &pose.rotation.map(f32::to_degrees), &[pose.distance, pose.fov]].concat()
        })
        .to_string()
    }
}

impl Track<'_, VmdLightFrame> {
    /// An SVG chart of the colour and the direction over time, with a dot on each key.
    pub fn to_svg(&self) -> String {
        Chart::new(
            "Light".to_owned(),
            &self.frames,
            &[("color", &["r", "g", "b"]), ("direction", XYZ)],
            |frame| {
                let pose = self.sample(frame);
                [pose.color, pose.direction].concat()
            },
        )
        .to_string()
    }
}

/// A range of values with round ticks.
struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    fn new(low: f64, high: f64, least_step: f64) -> Self {
        let rough = ((high - low) / 6.0).max(least_step);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= rough);
        Self { low, high, step: step.unwrap_or(10.0 * power) }
    }

    /// Spans the finite values with a margin, so that no line runs along the frame.
    fn around(values: impl Iterator<Item = f32>) -> Self {
        let finite =
            values.filter(|value| value.is_finite()).map(|value| (f64::from(value), f64::from(value)));
        let (low, high) = finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        let size = low.abs().max(1.0);
        let margin = if high - low < size * 1e-5 { size * 0.1 } else { (high - low) * 0.07 };
        Self::new(low - margin, high + margin, 0.0)
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        ((self.low / self.step).ceil() as i64..=(self.high / self.step).floor() as i64).map(move |index| {
            let value = index as f64 * self.step;
            (
                self.share(value),
                if value.abs() < 1e10 { format!("{value:.decimals$}") } else { format!("{value:.2e}") },
            )
        })
    }
}

struct Chart<'a> {
    title: String,
    keys: &'a [u32],
    panels: &'a [Panel],
    time: Axis,
    /// A frame, and there the value of every line of every panel.
    samples: Vec<(f64, Vec<f32>)>,
}

impl<'a> Chart<'a> {
    fn new(
        title: String,
        keys: &'a [u32],
        panels: &'a [Panel],
        mut sample: impl FnMut(f64) -> Vec<f32>,
    ) -> Self {
        let first = f64::from(keys[0]);
        let last = f64::from(keys[keys.len() - 1]).max(first + 1.0);
        let even = (0..=SAMPLES).map(|index| first + (last - first) * f64::from(index) / f64::from(SAMPLES));
        let mut frames: Vec<_> = even.chain(keys.iter().map(|&frame| frame.into())).collect();
        frames.sort_by(f64::total_cmp);
        frames.dedup();
        let samples = frames.into_iter().map(|frame| (frame, sample(frame))).collect();
        Self { title, keys, panels, time: Axis::new(first, last, 1.0), samples }
    }

    fn axes(&self, f: &mut fmt::Formatter<'_>, label: &str, values: &Axis) -> fmt::Result {
        for (share, text) in values.ticks() {
            let y = PANEL_HEIGHT * (1.0 - share);
            writeln!(f, r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#e4e4e4"/>"##)?;
            writeln!(f, r#"<text x="{}" y="{:.1}" text-anchor="end">{text}</text>"#, LEFT - 8.0, y + 4.0)?;
        }
        for (share, text) in self.time.ticks() {
            let x = LEFT + (RIGHT - LEFT) * share;
            writeln!(f, r##"<path d="M{x:.1} 0V{PANEL_HEIGHT}" stroke="#e4e4e4"/>"##)?;
            writeln!(
                f,
                r#"<text x="{x:.1}" y="{}" text-anchor="middle">{text}</text>"#,
                PANEL_HEIGHT + 18.0
            )?;
        }
        writeln!(f, r##"<path d="M{LEFT} 0H{RIGHT}V{PANEL_HEIGHT}H{LEFT}Z" fill="none" stroke="#888"/>"##)?;
        let (x, y) = (LEFT.midpoint(RIGHT), PANEL_HEIGHT + 38.0);
        writeln!(f, r#"<text x="{x}" y="{y}" text-anchor="middle">frame (30 a second)</text>"#)?;
        let y = PANEL_HEIGHT / 2.0;
        writeln!(f, r#"<text transform="translate(20 {y}) rotate(-90)" text-anchor="middle">{label}</text>"#)
    }

    fn line(&self, f: &mut fmt::Formatter<'_>, column: usize, style: usize, values: &Axis) -> fmt::Result {
        let (color, dashes) = (COLORS[style], DASHES[style]);
        let (mut path, mut dots, mut pen) = (String::new(), String::new(), 'M');
        for (frame, row) in &self.samples {
            if !row[column].is_finite() {
                pen = 'M';
                continue;
            }
            let x = LEFT + (RIGHT - LEFT) * self.time.share(*frame);
            let y = PANEL_HEIGHT * (1.0 - values.share(row[column].into()));
            write!(path, "{pen}{x:.1} {y:.1}")?;
            pen = 'L';
            if self.keys.len() <= MOST_DOTS && self.keys.iter().any(|&key| f64::from(key) == *frame) {
                write!(dots, r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.8"/>"#)?;
            }
        }
        writeln!(
            f,
            r#"<path d="{path}" fill="none" stroke="{color}" stroke-width="1.6" stroke-dasharray="{dashes}"/>"#
        )?;
        writeln!(f, r#"<g fill="{color}">{dots}</g>"#)
    }
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let top = |panel: usize| TITLE_HEIGHT + panel as f64 * (PANEL_HEIGHT + PANEL_GAP);
        let (height, count) = (top(self.panels.len()), self.keys.len());
        let title =
            format!("{}: {count} key{}", escape(self.title.trim_end()), if count == 1 { "" } else { "s" });
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">"#
        )?;
        writeln!(f, r#"<title>{title}</title><rect width="100%" height="100%" fill="white"/>"#)?;
        writeln!(f, r#"<text x="{LEFT}" y="34" font-size="18">{title}</text>"#)?;
        let mut first = 0;
        for (index, (label, lines)) in self.panels.iter().enumerate() {
            let columns = first..first + lines.len();
            let values =
                Axis::around(self.samples.iter().flat_map(|(_, row)| &row[columns.clone()]).copied());
            writeln!(f, r#"<g transform="translate(0 {})">"#, top(index))?;
            self.axes(f, label, &values)?;
            for (position, name) in lines.iter().enumerate() {
                let (color, dashes) = (COLORS[position], DASHES[position]);
                self.line(f, first + position, position, &values)?;
                let (x, y) = (RIGHT + 10.0, 12 + 20 * position);
                writeln!(
                    f,
                    r#"<path d="M{x} {y}h24" stroke="{color}" stroke-width="2" stroke-dasharray="{dashes}"/>"#
                )?;
                writeln!(f, r#"<text x="{}" y="{}">{name}</text>"#, x + 30.0, y + 4)?;
            }
            writeln!(f, "</g>")?;
            first = columns.end;
        }
        writeln!(f, "</svg>")
    }
}

/// XML has no way at all to write most control characters.
fn escape(text: &str) -> String {
    let forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}');
    text.replace(forbidden, "\u{FFFD}").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
