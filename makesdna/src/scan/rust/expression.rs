//! Rust's constant expressions, as the schema has them.

use dna_runtime::internal::Number;
use dna_runtime::sdna::Primitive;
use quote::ToTokens;
use syn::{GenericArgument, Lit, PathArguments, UnOp};

use super::File;
use crate::expr::{Base, Binary, Expr, ExprKind, Fill, Measured, NumberType, Type, Unary};
use crate::source::Span;

#[derive(Clone, Copy)]
enum Edge {
    First,
    Last,
}

impl File {
    pub fn expression(self, value: &syn::Expr) -> Expr {
        // The original bytes of a string that was not UTF-8 are gone, so its value is unknown.
        if let syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = value
            && text.token().to_string().contains('\u{fffd}')
        {
            let fault = self.fault(text, "this text is not UTF-8").help("save the file as UTF-8");
            return Expr::new(ExprKind::Invalid(fault), self.span(text));
        }
        let span = self.edge(value, Edge::First).to(self.edge(value, Edge::Last));
        match self.expression_kind(value) {
            Some(kind) => Expr::new(kind, span),
            None => Expr::invalid(span, "this is not a constant that the generator can work out"),
        }
    }

    /// A place that starts or ends as `value` does. syn finds a span by printing all of it, again at every level.
    fn edge(self, mut value: &syn::Expr, edge: Edge) -> Span {
        loop {
            value = match (value, edge) {
                (syn::Expr::Binary(syn::ExprBinary { left: inner, .. }), Edge::First)
                | (syn::Expr::Cast(syn::ExprCast { expr: inner, .. }), Edge::First)
                | (syn::Expr::Call(syn::ExprCall { func: inner, .. }), Edge::First)
                | (syn::Expr::MethodCall(syn::ExprMethodCall { receiver: inner, .. }), Edge::First)
                | (syn::Expr::Binary(syn::ExprBinary { right: inner, .. }), Edge::Last)
                | (syn::Expr::Unary(syn::ExprUnary { expr: inner, .. }), Edge::Last)
                | (syn::Expr::If(syn::ExprIf { else_branch: Some((_, inner)), .. }), Edge::Last) => inner,
                (syn::Expr::Lit(literal), _) => return self.at(literal.lit.span()),
                (syn::Expr::Unary(unary), _) => return self.span(&unary.op),
                (syn::Expr::Cast(cast), _) => return self.span(&cast.ty),
                (syn::Expr::If(choice), Edge::First) => return self.at(choice.if_token.span),
                (syn::Expr::Struct(literal), Edge::First) => return self.span(&literal.path),
                (syn::Expr::Struct(literal), _) => return self.at(literal.brace_token.span.join()),
                (syn::Expr::Block(block), _) => return self.at(block.block.brace_token.span.join()),
                (syn::Expr::Paren(syn::ExprParen { paren_token, .. }), _)
                | (syn::Expr::Call(syn::ExprCall { paren_token, .. }), _)
                | (syn::Expr::MethodCall(syn::ExprMethodCall { paren_token, .. }), _) => {
                    return self.at(paren_token.span.join());
                }
                (syn::Expr::Array(syn::ExprArray { bracket_token, .. }), _)
                | (syn::Expr::Repeat(syn::ExprRepeat { bracket_token, .. }), _) => {
                    return self.at(bracket_token.span.join());
                }
                _ => return self.span(value),
            };
        }
    }

    fn expression_kind(self, value: &syn::Expr) -> Option<ExprKind> {
        let boxed = |inner| Box::new(self.expression(inner));
        let pair = |a, b| Box::new([self.expression(a), self.expression(b)]);
        Some(match value {
            syn::Expr::Lit(literal) => self.typed_literal(&literal.lit)?,
            syn::Expr::Path(path) if path.qself.is_none() => ExprKind::Name(self.path(&path.path)),
            syn::Expr::Paren(inner) => self.expression_kind(&inner.expr)?,
            syn::Expr::Group(inner) => self.expression_kind(&inner.expr)?,
            syn::Expr::Block(block) => self.expression_kind(sole_value(&block.block)?)?,
            syn::Expr::If(choice) => {
                let parts =
                    [&*choice.cond, sole_value(&choice.then_branch)?, &*choice.else_branch.as_ref()?.1];
                ExprKind::Conditional(Box::new(parts.map(|part| self.expression(part))))
            }
            syn::Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => ExprKind::Unary(Unary::Negate, boxed(&unary.expr)),
                UnOp::Not(_) => ExprKind::Unary(Unary::Complement, boxed(&unary.expr)),
                _ => self.expression_kind(&unary.expr)?,
            },
            syn::Expr::Binary(binary) => {
                let (operator, _) = Binary::parse(&binary.op.to_token_stream().to_string())?;
                ExprKind::Binary(operator, pair(&binary.left, &binary.right))
            }
            syn::Expr::Cast(cast) => ExprKind::Cast(Box::new(self.ty(&cast.ty)), boxed(&cast.expr)),
            syn::Expr::Array(array) => ExprKind::List(
                array.elems.iter().map(|item| (None, self.expression(item))).collect(),
                Fill::Exact,
            ),
            syn::Expr::Repeat(repeat) => ExprKind::Repeat(pair(&repeat.expr, &repeat.len)),
            syn::Expr::Struct(literal) => {
                let members = literal.fields.iter().map(|field| {
                    let name = match &field.member {
                        syn::Member::Unnamed(position) => format!("_{}", position.index),
                        named => named.to_token_stream().to_string(),
                    };
                    (Some(name.trim_start_matches("r#").into()), self.expression(&field.expr))
                });
                if let Some(rest) = &literal.rest
                    && !matches!(self.expression_kind(rest)?, ExprKind::Default)
                {
                    return None;
                }
                ExprKind::List(members.collect(), Fill::RestDefault)
            }
            syn::Expr::Call(call) if call.args.is_empty() => {
                let syn::Expr::Path(function) = &*call.func else { return None };
                let last = function.path.segments.last()?;
                match &last.arguments {
                    PathArguments::AngleBracketed(arguments)
                        if last.ident == "size_of" || last.ident == "align_of" =>
                    {
                        let GenericArgument::Type(ty) = arguments.args.first()? else { return None };
                        let ty = Box::new(self.ty(ty));
                        if last.ident == "size_of" {
                            ExprKind::SizeOf(ty)
                        } else {
                            ExprKind::Measure(ty, Box::new(Measured::Alignment))
                        }
                    }
                    _ if last.ident == "default" || last.ident == "null_mut" || last.ident == "null" => {
                        ExprKind::Default
                    }
                    _ => return None,
                }
            }
            // `Id(7)`, which the type's own name tells from a function.
            syn::Expr::Call(call) => {
                let syn::Expr::Path(function) = &*call.func else { return None };
                let values = call.args.iter().map(|value| self.expression(value)).collect();
                ExprKind::Tuple(self.path(&function.path), values)
            }
            syn::Expr::MethodCall(call) if call.method == "to_radians" => {
                let factor = ExprKind::Number(Number::Float(1_f64.to_radians()));
                let sides = [self.expression(&call.receiver), Expr::new(factor, self.span(call))];
                ExprKind::Binary(Binary::Multiply, Box::new(sides))
            }
            syn::Expr::MethodCall(call) if call.args.len() == 1 => {
                let operator = match call.method.to_string().as_str() {
                    "min" => Binary::Min,
                    "max" => Binary::Max,
                    "pow" => Binary::Power,
                    "div_ceil" => Binary::DivideUp,
                    "next_multiple_of" => Binary::NextMultiple,
                    _ => return None,
                };
                ExprKind::Binary(operator, pair(&call.receiver, call.args.first()?))
            }
            _ => return None,
        })
    }

    fn typed_literal(self, literal: &Lit) -> Option<ExprKind> {
        let kind = literal_kind(literal)?;
        let ty = match literal {
            Lit::Bool(_) => NumberType::Bool,
            Lit::Byte(_) => NumberType::Of(Primitive::U8),
            _ if literal.suffix().is_empty() => return Some(kind),
            _ => match super::types::primitive(literal.suffix())? {
                Base::Primitive(primitive) => NumberType::Of(primitive),
                base => {
                    let span = self.at(literal.span());
                    return Some(ExprKind::Cast(
                        Box::new(Type::plain(base, span)),
                        Box::new(Expr::new(kind, span)),
                    ));
                }
            },
        };
        Some(ExprKind::Typed(ty, Box::new(Expr::new(kind, self.span(literal)))))
    }
}

fn sole_value(block: &syn::Block) -> Option<&syn::Expr> {
    if let [syn::Stmt::Expr(value, None)] = &block.stmts[..] { Some(value) } else { None }
}

fn literal_kind(literal: &Lit) -> Option<ExprKind> {
    Some(ExprKind::Number(match literal {
        Lit::Int(number) if number.suffix().starts_with('f') => Number::Float(number.base10_parse().ok()?),
        Lit::Int(number) => Number::Int(number.base10_parse().ok()?),
        Lit::Float(number) => Number::Float(number.base10_parse().ok()?),
        Lit::Bool(value) => Number::Int(value.value.into()),
        Lit::Byte(byte) => Number::Int(byte.value().into()),
        Lit::Char(letter) => Number::Int(u32::from(letter.value()).into()),
        Lit::Str(text) => return Some(ExprKind::Text(text.value().into())),
        Lit::ByteStr(bytes) => return Some(ExprKind::Text(bytes.value())),
        Lit::CStr(text) => return Some(ExprKind::Text(text.value().into_bytes())),
        _ => return None,
    }))
}
