//! Types that are still being put together, and the structs that they are lowered to.

use std::boxed::Box;
use std::collections::{HashMap, HashSet};
use std::format;
use std::string::String;
use std::vec::Vec;

use crate::error::{Result, error};
use crate::sdna::build::SdnaBuilder;
use crate::sdna::forms::{Atom, Form, Forms, Owns, StructForm, Variant};
use crate::sdna::notes::{Extra, Meaning, MemberNote, StructNote};
use crate::sdna::shapes::{POINTER_BYTES, TUPLE};
use crate::sdna::{
    Endian, Member, NATIVE_TYPES, PointerKind, PointerSize, Primitive, Schema, Struct, StructId,
};

const MAX_NESTING: usize = 64;

/// A type, as its `Dna` impl describes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Type {
    /// The fields of a variant that has none.
    Nothing,
    Number(Primitive),
    Bool,
    Atom(Atom),
    Array(u32, Box<Type>),
    Pointer(Owns, Box<Type>),
    /// A position among the draft's definitions.
    Defined(usize),
    /// A position among the draft's schemas, and a struct of that.
    Header(usize, StructId),
}

/// A struct or an enum.
#[derive(Clone, Default)]
pub(crate) struct Definition {
    pub name: String,
    pub stored: String,
    /// How much of those names spells its type arguments.
    pub suffix_len: usize,
    pub form: Form,
    pub has_rest: bool,
    pub lacks_default: bool,
    pub removed: Vec<String>,
    /// An enum has its variants here.
    pub fields: Vec<Field>,
    /// Its layout has changed, so the defaults that cover it no longer fit.
    pub has_grown: bool,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub name: String,
    pub stored: String,
    pub ty: Type,
    /// The bytes of its default, if that needs no block.
    pub default: Option<Box<[u8]>>,
    /// It has no default at all.
    pub is_essential: bool,
    pub replaces: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Draft {
    pub definitions: Vec<Definition>,
    pub schemas: Vec<Schema>,
}

/// A draft as a schema.
pub(crate) struct Lowered {
    pub schema: Schema,
    /// For each struct, the type that it stands for.
    pub types: Vec<Type>,
}

impl Type {
    pub(crate) fn text() -> Self {
        Self::Pointer(Owns::Text, Self::Number(Primitive::Char).into())
    }
}

impl Draft {
    pub fn header(&mut self, schema: &Schema, id: StructId) -> Type {
        let known = self.schemas.iter().position(|known| known == schema).unwrap_or_else(|| {
            self.schemas.push(schema.clone());
            self.schemas.len() - 1
        });
        Type::Header(known, id)
    }

    /// A name for it that is an identifier.
    pub fn word(&self, ty: &Type) -> String {
        let word = match ty {
            Type::Nothing => "unit".into(),
            Type::Number(primitive) => primitive.rust_name().into(),
            Type::Bool => "Bool".into(),
            Type::Atom(Atom::Char) => "Char".into(),
            Type::Atom(Atom::Uuid) => "Uuid".into(),
            Type::Atom(atom) => Form::Atom(*atom).name().to_uppercase(),
            Type::Array(len, inner) | Type::Pointer(Owns::Array(len), inner) => {
                format!("Array{len}_{}", self.word(inner))
            }
            Type::Pointer(Owns::Text, _) => "String".into(),
            Type::Pointer(Owns::List, inner) => format!("Vec_{}", self.word(inner)),
            Type::Pointer(Owns::Map, inner) => format!("Map_{}", self.word(inner).trim_start_matches(TUPLE)),
            Type::Pointer(owns, inner) => format!("{owns:?}_{}", self.word(inner)),
            Type::Defined(index) => self.definitions[*index].stored.clone(),
            Type::Header(schema, id) => self.schemas[*schema].get(*id).stored_name().into(),
        };
        word.chars().take(100).collect()
    }

    pub fn lower(&self, root: &Type) -> Result<Lowered> {
        // All but `raw_data`.
        let builtin = &NATIVE_TYPES[..NATIVE_TYPES.len() - 1];
        let mut lowering = Lowering {
            draft: self,
            builder: SdnaBuilder::new(Endian::Little, builtin),
            structs: Vec::new(),
            ids: HashMap::new(),
            taken: NATIVE_TYPES.into_iter().chain(["ListBase"]).map(Into::into).collect(),
            layouts: HashMap::new(),
        };
        lowering.struct_for(root);
        let mut forms = Vec::new();
        while let Some((ty, name)) = lowering.structs.get(forms.len()).cloned() {
            forms.push(lowering.write(&ty, &name)?);
            lowering.builder.check_limits()?;
        }
        let sdna =
            lowering.builder.finish(PointerSize::Four)?.with_forms(Forms { root: 0, structs: forms }, 0);
        let sdna = sdna.map_err(|cause| error!(Limit, "the type cannot be stored: {}", cause.cause()))?;
        Ok(Lowered {
            schema: sdna.into(),
            types: lowering.structs.into_iter().map(|entry| entry.0).collect(),
        })
    }
}

struct Lowering<'a> {
    draft: &'a Draft,
    builder: SdnaBuilder,
    /// Each with its stored name. Those that have not been written yet come last.
    structs: Vec<(Type, String)>,
    ids: HashMap<Type, usize>,
    taken: HashSet<String>,
    /// The size of each definition, and whether anything in it has grown.
    layouts: HashMap<usize, (usize, bool)>,
}

impl Lowering<'_> {
    /// The struct that holds one such value. Types that share a name get a number.
    fn struct_for(&mut self, ty: &Type) -> usize {
        if let Some(&id) = self.ids.get(ty) {
            return id;
        }
        let word = self.draft.word(ty);
        let mut names = [word.clone()].into_iter().chain((2..).map(|number| format!("{word}_{number}")));
        let name = names.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        self.structs.push((ty.clone(), name));
        *self.ids.entry(ty.clone()).or_insert(self.structs.len() - 1)
    }

    fn name_for(&mut self, ty: &Type) -> String {
        if let Type::Number(primitive) = ty {
            return primitive.name().into();
        }
        let id = self.struct_for(ty);
        self.structs[id].1.clone()
    }

    fn layout(&mut self, ty: &Type, depth: usize) -> Result<(usize, bool)> {
        let size = match *ty {
            Type::Nothing => 0,
            Type::Number(primitive) => primitive.size(),
            Type::Bool => 1,
            Type::Atom(atom) => atom.size(),
            Type::Pointer(..) => POINTER_BYTES,
            Type::Header(schema, id) => self.draft.schemas[schema].get(id).size(),
            Type::Array(len, ref inner) => {
                return self
                    .layout(inner, depth)
                    .map(|(size, grown)| (size.saturating_mul(len as usize), grown));
            }
            Type::Defined(index) if self.layouts.contains_key(&index) => return Ok(self.layouts[&index]),
            Type::Defined(index) => {
                let Definition { name, form, fields, has_grown, .. } = &self.draft.definitions[index];
                let mut layout = (0_usize, *has_grown);
                if depth > MAX_NESTING {
                    return Err(error!(Limit, "`{name}` is nested over {MAX_NESTING} deep"));
                } else if *form == Form::Enum {
                    let has_fields = fields.iter().any(|variant| variant.ty != Type::Nothing);
                    layout = (enum_size(fields.len(), has_fields), false);
                } else {
                    for field in fields {
                        let (size, has_grown) = self.layout(&field.ty, depth + 1)?;
                        layout = (layout.0.saturating_add(size), layout.1 || has_grown);
                    }
                }
                return Ok(*self.layouts.entry(index).or_insert((layout.0.max(1), layout.1)));
            }
        };
        Ok((size, false))
    }

    fn write(&mut self, ty: &Type, name: &str) -> Result<StructForm> {
        let size = u16::try_from(self.layout(ty, 0)?.0).map_err(|_| {
            error!(Limit, "`{name}` has over 65535 bytes of its own: put some of its fields in a `Box`")
        })?;
        let mut note = StructNote { align: 1, pack: 1, ..StructNote::NONE };
        let mut form = StructForm::default();
        match *ty {
            Type::Header(schema, id) => self.header(schema, self.draft.schemas[schema].get(id), name),
            Type::Atom(atom) => {
                self.builder.begin_struct(name, size, note);
                let bytes = Type::Array(size.into(), Type::Number(Primitive::U8).into());
                self.member("bytes", &bytes, MemberNote::NONE, &mut form);
                form.form = Form::Atom(atom);
            }
            Type::Defined(index) => {
                let definition = &self.draft.definitions[index];
                (form.form, form.has_rest, form.lacks_default) =
                    (definition.form, definition.has_rest, definition.lacks_default);
                form.removed.clone_from(&definition.removed);
                note.name = (definition.name != definition.stored
                    && self.taken.insert(definition.name.clone()))
                .then(|| (*definition.name).into());
                if definition.form == Form::Enum {
                    self.builder.begin_struct(name, size, note);
                    self.variants(&definition.fields, size.into(), &mut form);
                } else {
                    self.fields(&definition.fields, (name, size, note), &mut form)?;
                }
            }
            _ => {
                self.builder.begin_struct(name, size, note);
                self.member("_0", ty, MemberNote::NONE, &mut form);
                form.form = Form::Wrapper;
            }
        }
        Ok(form)
    }

    fn fields(
        &mut self,
        fields: &[Field],
        (name, size, note): (&str, u16, StructNote),
        form: &mut StructForm,
    ) -> Result<()> {
        let (mut default, mut has_default) = (Vec::new(), Vec::new());
        for field in fields {
            let (len, has_grown) = self.layout(&field.ty, 0)?;
            let bytes = field.default.as_deref().filter(|bytes| bytes.len() == len && !has_grown);
            has_default.push(bytes.is_some());
            default.extend(bytes.map_or_else(|| std::vec![0; len], Vec::from));
        }
        let default = default.iter().any(|&byte| byte != 0).then(|| default.into());
        self.builder.begin_struct(name, size, StructNote { default, ..note });
        for (field, has_default) in fields.iter().zip(has_default) {
            let is_free =
                || fields.iter().all(|other| other.stored != field.name || other.name != other.stored);
            let name = (field.name != field.stored && is_free()).then(|| (*field.name).into());
            self.member(
                &field.stored,
                &field.ty,
                MemberNote { name, required: !has_default, ..MemberNote::NONE },
                form,
            );
            self.builder.extra(Extra { replaces: field.replaces.clone(), ..Extra::default() });
            form.essential.extend(field.is_essential.then(|| field.stored.clone()));
        }
        if fields.is_empty() {
            self.member(
                "_pad",
                &Type::Number(Primitive::U8),
                MemberNote { generated: true, ..MemberNote::NONE },
                form,
            );
        }
        Ok(())
    }

    fn variants(&mut self, variants: &[Field], size: usize, form: &mut StructForm) {
        let tag = if size % POINTER_BYTES == 1 { Primitive::U8 } else { Primitive::U16 };
        self.member("variant", &Type::Number(tag), MemberNote::NONE, form);
        if size > POINTER_BYTES {
            self.builder.member(
                "void",
                "*fields",
                MemberNote { meaning: Meaning::Pointer(PointerKind::One), ..MemberNote::NONE },
            );
            form.pointers.push(Owns::Option);
        }
        for Field { name, stored, ty, .. } in variants {
            let fields = (*ty != Type::Nothing).then(|| self.struct_for(ty) as u16);
            form.variants.push(Variant { name: name.clone(), stored: stored.clone(), fields });
        }
    }

    fn member(&mut self, name: &str, mut ty: &Type, mut note: MemberNote, form: &mut StructForm) {
        let mut declarator = String::from(name);
        while let Type::Array(len, inner) = ty {
            (declarator, ty) = (format!("{declarator}[{len}]"), inner);
        }
        let base = match ty {
            Type::Bool => {
                note.meaning = Meaning::Bool;
                &Type::Number(Primitive::U8)
            }
            Type::Pointer(owns, inner) => {
                let kind = if owns.is_single() { PointerKind::One } else { PointerKind::Array };
                note.meaning = Meaning::Pointer(if *owns == Owns::Text { PointerKind::Text } else { kind });
                form.pointers.push(*owns);
                declarator.insert(0, '*');
                inner
            }
            _ => ty,
        };
        let base = self.name_for(base);
        self.builder.member(&base, &declarator, note);
    }

    /// A header's struct keeps its layout, with its padding, bit-fields and unions.
    fn header(&mut self, schema: usize, ty: Struct<'_>, name: &str) {
        self.builder.begin_struct(name, ty.size() as u16, ty.note().clone());
        let parts = ty.parts().filter(|part| part.size() > 0).map(|part| (part, true));
        for (member, is_part) in ty.members().map(|member| (member, false)).chain(parts) {
            let (base, note) = (self.header_type(schema, member), member.note().clone());
            let meaning = member
                .enumeration()
                .map_or(note.meaning, |items| Meaning::Enum(self.builder.enumeration(items)));
            match is_part {
                true => self.builder.part(
                    &base,
                    &member.declarator(),
                    member.offset(),
                    MemberNote { meaning, ..note },
                ),
                false => self.builder.member(&base, &member.declarator(), MemberNote { meaning, ..note }),
            }
        }
    }

    fn header_type(&mut self, schema: usize, member: Member<'_>) -> String {
        let number = Type::Number(member.primitive().unwrap_or(Primitive::U8));
        self.name_for(&member.embedded().map_or(number, |inner| Type::Header(schema, inner.id())))
    }
}

/// The tag has room for one more variant, which stands for an unknown one while a value is written.
pub const fn enum_size(variants: usize, has_fields: bool) -> usize {
    (if variants < 256 { 1 } else { 2 }) + if has_fields { POINTER_BYTES } else { 0 }
}
