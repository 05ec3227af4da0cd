//! Cuts a motion into parts under a limit on keys.

use std::ops::RangeInclusive;

use dna_runtime::Result;

use super::error::error;
use super::{Motion, Property, Track};

/// One of the motions that [`Motion::split`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// Where it plays as the whole does. The next part starts on the frame on which this one ends.
    pub frames: RangeInclusive<u32>,
    /// Its keys, on the frames that they had.
    pub motion: Motion,
}

impl Motion {
    /// Cuts the motion by time into as few parts as have at most `most_keys` keys each.
    ///
    /// No key is changed. A part has the keys of its frames and the nearest one on either side on every track, so
    /// it plays exactly as the whole does there. Merging the parts gives the whole again, without its tail.
    ///
    /// ```
    /// use dna_headers::{dna::VmdMorphFrame, vmd::Motion};
    ///
    /// let mut motion = Motion::default();
    /// motion.morphs.extend((0..5).map(|frame| VmdMorphFrame { frame, ..VmdMorphFrame::default() }));
    /// let ranges: Vec<_> = motion.split(3)?.map(|part| part.frames).collect();
    /// assert_eq!(ranges, [0..=2, 2..=4]);
    /// # Ok::<(), dna_runtime::Error>(())
    /// ```
    pub fn split(&self, most_keys: usize) -> Result<impl ExactSizeIterator<Item = Part>> {
        let tracks = self.tracks();
        let mut frames = Frames::default();
        frames.add(&tracks.bones);
        frames.add(&tracks.morphs);
        frames.add(tracks.camera.as_slice());
        frames.add(tracks.light.as_slice());
        frames.add(tracks.shadow.as_slice());
        frames.add(tracks.property.as_slice());
        let ranges = frames.ranges(most_keys, self.last_frame().unwrap_or(0))?;

        // An IK switch holds until a key mentions it again, so the keys before a part may still matter.
        let (mut switches, mut passed) = (Property { frame: 0, visible: true.into(), ik: Vec::new() }, 0);
        Ok(ranges.into_iter().map(move |frames| {
            let mut motion = Motion {
                bones: around(&tracks.bones, &frames),
                morphs: around(&tracks.morphs, &frames),
                cameras: around(tracks.camera.as_slice(), &frames),
                lights: around(tracks.light.as_slice(), &frames),
                shadows: around(tracks.shadow.as_slice(), &frames),
                properties: around(tracks.property.as_slice(), &frames),
                signature_end: self.signature_end.clone(),
                tail: Vec::new(),
                notes: Vec::new(),
                ..*self
            };
            if let (Some(first), Some(track)) = (motion.properties.first_mut(), &tracks.property) {
                let reached = track.frames.partition_point(|&frame| frame < first.frame);
                let since = track.keys()[std::mem::replace(&mut passed, reached)..reached].iter();
                let earlier = std::mem::take(&mut switches.ik);
                switches.inherit(earlier.iter().chain(since.flat_map(|key| &key.ik)));
                first.inherit(switches.ik.iter());
            }
            Part { frames, motion }
        }))
    }
}

fn around<K: Clone>(tracks: &[Track<'_, K>], frames: &RangeInclusive<u32>) -> Vec<K> {
    let keys = tracks.iter().flat_map(|track| {
        let first = track.frames.partition_point(|frame| frame <= frames.start()).saturating_sub(1);
        let last = track.frames.partition_point(|frame| frame < frames.end()).min(track.frames.len() - 1);
        &track.keys()[first..=last]
    });
    keys.map(|&key| key.clone()).collect()
}

/// A part has one key of every track, and one more for each interval between keys that it overlaps.
#[derive(Default)]
struct Frames {
    tracks: usize,
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Frames {
    fn add<K>(&mut self, tracks: &[Track<'_, K>]) {
        self.tracks += tracks.len();
        for pair in tracks.iter().flat_map(|track| track.frames.windows(2)) {
            self.starts.push(pair[0]);
            self.ends.push(pair[1]);
        }
    }

    fn ranges(mut self, most_keys: usize, last_frame: u32) -> Result<Vec<RangeInclusive<u32>>> {
        self.starts.sort_unstable();
        self.ends.sort_unstable();
        let ended = |frame| self.ends.partition_point(|&end| end <= frame);
        let open = self.starts.iter().zip(1..).map(|(&frame, started)| started - ended(frame).min(started));
        let least = self.tracks + open.max().unwrap_or(0);
        if most_keys < least {
            let tracks = self.tracks;
            return Err(error!(
                Value,
                "a part needs room for {least} keys to pose all {tracks} tracks, and {most_keys} are too few"
            ));
        }
        let (mut ranges, mut start) = (Vec::new(), 0);
        while let Some(&end) = self.starts.get((most_keys - self.tracks).saturating_add(ended(start))) {
            ranges.push(std::mem::replace(&mut start, end)..=end);
        }
        ranges.push(start..=last_frame);
        Ok(ranges)
    }
}
