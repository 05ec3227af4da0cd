//! The fields of the header and of each kind of key.

use dna_runtime::internal::did_you_mean;
use dna_runtime::{Bool, Result, Text};

use super::field::Field;
use super::row::{Encoder, Row, Sink, missing};
use super::value::{self, Value, without_trailing_zeros};
use crate::dna::{VmdBoneFrame, VmdCameraFrame, VmdIkState, VmdLightFrame, VmdMorphFrame, VmdShadowFrame};
use crate::vmd::error::error;
use crate::vmd::{BoneCurves, CameraCurves, Encoding, Motion, Physics, Property, Section, Version};

const XYZ: &[&str] = &["x", "y", "z"];

pub(super) const NAME: Field = Field::single("name");
pub(super) const FRAME: Field = Field::single("frame");
pub(super) const MODEL: Field = Field::single("model");
pub(super) const TAIL: Field = Field::single("tail");
const NAME_BYTES: Field = Field::single("name_bytes");
const MODEL_BYTES: Field = Field::single("model_bytes");
const VERSION: Field = Field::single("version");
const SHORT_CAMERA: Field = Field::single("short_camera");
pub(super) const ENCODING: Field = Field::single("encoding");
const SIGNATURE_END: Field = Field::single("signature_end");
const TRANSLATION: Field = Field::array("translation", XYZ);
const QUATERNION: Field = Field::array("rotation", &["x", "y", "z", "w"]);
const ANGLES: Field = Field::array("rotation", XYZ);
const TARGET: Field = Field::array("target", XYZ);
const DIRECTION: Field = Field::array("direction", XYZ);
const COLOR: Field = Field::array("color", &["r", "g", "b"]);
const PHYSICS: Field = Field::single("physics");
const CURVE_X: Field = Field::curve("curve_x");
const CURVE_Y: Field = Field::curve("curve_y");
const CURVE_Z: Field = Field::curve("curve_z");
const CURVE_ROTATION: Field = Field::curve("curve_rotation");
const CURVE_DISTANCE: Field = Field::curve("curve_distance");
const CURVE_FOV: Field = Field::curve("curve_fov");
const CURVE_BYTES: Field = Field::single("curve_bytes");
const WEIGHT: Field = Field::single("weight");
const DISTANCE: Field = Field::single("distance");
const FOV: Field = Field::single("fov");
const ORTHOGRAPHIC: Field = Field::single("orthographic");
const MODE: Field = Field::single("mode");
const VISIBLE: Field = Field::single("visible");
const ENABLED: Field = Field::single("enabled");

const BONE_CURVES: [Field; 4] = [CURVE_X, CURVE_Y, CURVE_Z, CURVE_ROTATION];
const CAMERA_CURVES: [Field; 6] = [CURVE_X, CURVE_Y, CURVE_Z, CURVE_ROTATION, CURVE_DISTANCE, CURVE_FOV];

pub(super) trait Record: Sized {
    const FIELDS: &'static [Field];

    fn write(&self, sink: &mut impl Sink, encoding: Encoding);
    fn read(row: &impl Row, names: &mut Encoder) -> Result<Self>;
}

pub(super) fn section_named(name: &str) -> Result<Section> {
    let found = Section::ALL.into_iter().find(|section| section.name().eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        error!(Value, "`{name}` is not a kind of key{}", did_you_mean(name, Section::ALL.map(Section::name)))
    })
}

pub(super) fn frame(row: &impl Row) -> Result<u32> {
    row.required(FRAME, |text| value::whole(text, u32::MAX))
}

#[inline(always)]
fn name<const N: usize>(row: &impl Row, names: &mut Encoder) -> Result<Text<N>> {
    row.name([NAME, NAME_BYTES], names)?.ok_or_else(|| missing(NAME.name))
}

fn switch(row: &impl Row, field: Field) -> Result<Bool> {
    Ok(row.optional(field, value::flag)?.map_or(Bool::TRUE, Bool))
}

/// The header alone: a motion that is read has no keys yet.
impl Record for Motion {
    const FIELDS: &'static [Field] = &[MODEL, VERSION, ENCODING, SHORT_CAMERA, MODEL_BYTES, SIGNATURE_END];

    fn write(&self, sink: &mut impl Sink, encoding: Encoding) {
        sink.put(VERSION, &[Value::Whole(self.version.number().into())]);
        if self.version == Version::V1ShortCamera {
            sink.put(SHORT_CAMERA, &[Value::Flag(1)]);
        }
        sink.put(ENCODING, &[Value::Text(&encoding.to_string())]);
        sink.name([MODEL, MODEL_BYTES], self.model, encoding);
        if let end @ [_, ..] = without_trailing_zeros(&self.signature_end) {
            sink.put(SIGNATURE_END, &[Value::Bytes(end)]);
        }
    }

    fn read(row: &impl Row, names: &mut Encoder) -> Result<Self> {
        let short_camera = row.optional(SHORT_CAMERA, value::flag)?.is_some_and(|byte| byte != 0);
        let version = match (row.optional(VERSION, value::byte)?, short_camera) {
            (Some(1), false) => Version::V1,
            (Some(1), true) => Version::V1ShortCamera,
            (None | Some(2), false) => Version::V2,
            (None | Some(2), true) => return Err(error!(Value, "`{}` needs version 1", SHORT_CAMERA.name)),
            (Some(other), _) => return Err(error!(Value, "the version is 1 or 2, not {other}")),
        };
        let encoding = row.optional(ENCODING, str::parse)?.unwrap_or(names.encoding);
        Ok(Self {
            version,
            encoding,
            model: row.name([MODEL, MODEL_BYTES], &mut Encoder::new(encoding))?.unwrap_or_default(),
            signature_end: row.optional(SIGNATURE_END, value::bytes)?.unwrap_or_default(),
            ..Self::default()
        })
    }
}

impl Record for VmdBoneFrame {
    const FIELDS: &'static [Field] = &[
        NAME,
        FRAME,
        TRANSLATION,
        QUATERNION,
        PHYSICS,
        CURVE_X,
        CURVE_Y,
        CURVE_Z,
        CURVE_ROTATION,
        NAME_BYTES,
        CURVE_BYTES,
    ];

    fn write(&self, sink: &mut impl Sink, encoding: Encoding) {
        sink.name([NAME, NAME_BYTES], self.name, encoding);
        sink.put(FRAME, &[Value::Whole(self.frame)]);
        sink.floats(TRANSLATION, self.translation);
        sink.floats(QUATERNION, self.rotation);
        sink.put(PHYSICS, &[Value::Flag((self.physics() == Physics::On).into())]);
        sink.curves(&BONE_CURVES, &self.interpolation().to_array());
        let mut rebuilt = *self;
        rebuilt.set_interpolation(self.interpolation());
        if rebuilt.curves != self.curves {
            sink.put(CURVE_BYTES, &[Value::Bytes(without_trailing_zeros(&self.curves))]);
        }
    }

    fn read(row: &impl Row, names: &mut Encoder) -> Result<Self> {
        let mut key = Self::new(name(row, names)?, frame(row)?);
        key.translation = row.floats(TRANSLATION)?;
        key.rotation = row.floats(QUATERNION)?;
        key.curves = row.optional(CURVE_BYTES, value::field)?.unwrap_or(key.curves);
        // As with names, the bytes count only while the readable values agree with them.
        let curves = BoneCurves::from_array(row.curves(&BONE_CURVES)?);
        if key.interpolation() != curves {
            key.set_interpolation(curves);
        }
        let physics = if switch(row, PHYSICS)?.get() { Physics::On } else { Physics::Off };
        if key.physics() != physics {
            key.set_physics(physics);
        }
        Ok(key)
    }
}

impl Record for VmdMorphFrame {
    const FIELDS: &'static [Field] = &[NAME, FRAME, WEIGHT, NAME_BYTES];

    fn write(&self, sink: &mut impl Sink, encoding: Encoding) {
        sink.name([NAME, NAME_BYTES], self.name, encoding);
        sink.put(FRAME, &[Value::Whole(self.frame)]);
        sink.floats(WEIGHT, [self.weight]);
    }

    fn read(row: &impl Row, names: &mut Encoder) -> Result<Self> {
        Ok(Self { name: name(row, names)?, frame: frame(row)?, weight: row.required(WEIGHT, value::float)? })
    }
}

impl Record for VmdCameraFrame {
    const FIELDS: &'static [Field] = &[
        FRAME,
        DISTANCE,
        TARGET,
        ANGLES,
        FOV,
        ORTHOGRAPHIC,
        CURVE_X,
        CURVE_Y,
        CURVE_Z,
        CURVE_ROTATION,
        CURVE_DISTANCE,
        CURVE_FOV,
    ];

    fn write(&self, sink: &mut impl Sink, _: Encoding) {
        sink.put(FRAME, &[Value::Whole(self.frame)]);
        sink.floats(DISTANCE, [self.distance]);
        sink.floats(TARGET, self.target);
        sink.floats(ANGLES, self.rotation);
        sink.put(FOV, &[Value::Whole(self.fov)]);
        sink.put(ORTHOGRAPHIC, &[Value::Flag(self.orthographic)]);
        sink.curves(&CAMERA_CURVES, &self.interpolation().to_array());
    }

    fn read(row: &impl Row, _: &mut Encoder) -> Result<Self> {
        let mut key = Self::new(frame(row)?);
        key.distance = row.required(DISTANCE, value::float)?;
        key.target = row.floats(TARGET)?;
        key.rotation = row.floats(ANGLES)?;
        key.fov = row.required(FOV, |text| value::whole(text, u32::MAX))?;
        key.orthographic = row.optional(ORTHOGRAPHIC, value::flag)?.unwrap_or_default();
        key.set_interpolation(CameraCurves::from_array(row.curves(&CAMERA_CURVES)?));
        Ok(key)
    }
}

impl Record for VmdLightFrame {
    const FIELDS: &'static [Field] = &[FRAME, COLOR, DIRECTION];

    fn write(&self, sink: &mut impl Sink, _: Encoding) {
        sink.put(FRAME, &[Value::Whole(self.frame)]);
        sink.floats(COLOR, self.color);
        sink.floats(DIRECTION, self.direction);
    }

    fn read(row: &impl Row, _: &mut Encoder) -> Result<Self> {
        Ok(Self { frame: frame(row)?, color: row.floats(COLOR)?, direction: row.floats(DIRECTION)? })
    }
}

impl Record for VmdShadowFrame {
    const FIELDS: &'static [Field] = &[FRAME, MODE, DISTANCE];

    fn write(&self, sink: &mut impl Sink, _: Encoding) {
        sink.put(FRAME, &[Value::Whole(self.frame)]);
        sink.put(MODE, &[Value::Whole(self.mode.into())]);
        sink.floats(DISTANCE, [self.distance]);
    }

    fn read(row: &impl Row, _: &mut Encoder) -> Result<Self> {
        Ok(Self {
            frame: frame(row)?,
            mode: row.required(MODE, value::byte)?,
            distance: row.required(DISTANCE, value::float)?,
        })
    }
}

/// Without the IK switches, which JSON nests and CSV gives rows of their own.
impl Record for Property {
    const FIELDS: &'static [Field] = &[FRAME, VISIBLE];

    fn write(&self, sink: &mut impl Sink, _: Encoding) {
        sink.put(FRAME, &[Value::Whole(self.frame)]);
        sink.put(VISIBLE, &[Value::Flag(self.visible.0)]);
    }

    fn read(row: &impl Row, _: &mut Encoder) -> Result<Self> {
        Ok(Self { frame: frame(row)?, visible: switch(row, VISIBLE)?, ik: Vec::new() })
    }
}

/// What both forms call the IK switches.
pub(super) const IK: &str = "ik";

impl Record for VmdIkState {
    const FIELDS: &'static [Field] = &[NAME, ENABLED, NAME_BYTES];

    fn write(&self, sink: &mut impl Sink, encoding: Encoding) {
        sink.name([NAME, NAME_BYTES], self.name, encoding);
        sink.put(ENABLED, &[Value::Flag(self.enabled.0)]);
    }

    fn read(row: &impl Row, names: &mut Encoder) -> Result<Self> {
        Ok(Self { name: name(row, names)?, enabled: Bool(row.required(ENABLED, value::flag)?) })
    }
}
