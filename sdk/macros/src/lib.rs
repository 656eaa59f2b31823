//! The `#[action]` attribute. Use it through `tollgate-sdk`, where it is documented.

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Expr, ExprLit, Ident, ItemFn, Lit, LitInt, LitStr, Meta, Path, parse_macro_input};

const EFFECTS: [&str; 11] = [
    "observe",
    "record",
    "capture",
    "act",
    "write",
    "commit",
    "lifecycle",
    "setting",
    "forward",
    "shell",
    "root",
];

#[derive(Default)]
struct Options {
    effects: Vec<Ident>,
    plan: Option<Path>,
    timeout_seconds: Option<u32>,
    aliases: Vec<LitStr>,
    is_default: bool,
}

impl Options {
    fn parse(&mut self, option: &ParseNestedMeta) -> syn::Result<()> {
        match option.path.require_ident()?.to_string().as_str() {
            "effects" => option.parse_nested_meta(|effect| self.parse_effect(&effect))?,
            "plan" => self.plan = Some(option.value()?.parse()?),
            "timeout_seconds" => {
                self.timeout_seconds = Some(option.value()?.parse::<LitInt>()?.base10_parse()?);
            }
            "alias" => self.aliases.push(option.value()?.parse()?),
            "default" => self.is_default = true,
            _ => {
                return Err(option.error(
                    "expected `effects(…)`, `plan = …`, `timeout_seconds = …`, `alias = \"…\"` or `default`",
                ));
            }
        }
        Ok(())
    }

    fn parse_effect(&mut self, effect: &ParseNestedMeta) -> syn::Result<()> {
        let name = effect.path.require_ident()?;
        let text = name.to_string();
        if !EFFECTS.contains(&text.as_str()) {
            return Err(effect.error(format!("the effect classes are {}", EFFECTS.join(", "))));
        }
        let (first, rest) = text.split_at(1);
        let variant = format_ident!("{}{rest}", first.to_uppercase(), span = name.span());
        self.effects.push(variant);
        Ok(())
    }
}

/// Makes a function an action of a plugin.
#[proc_macro_attribute]
pub fn action(options: TokenStream, function: TokenStream) -> TokenStream {
    let mut parsed = Options::default();
    let parser = syn::meta::parser(|option| parsed.parse(&option));
    parse_macro_input!(options with parser);
    let function = parse_macro_input!(function as ItemFn);
    expand(parsed, &function)
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn expand(options: Options, function: &ItemFn) -> syn::Result<proc_macro2::TokenStream> {
    let ident = &function.sig.ident;
    let documentation = documentation(function);
    if documentation.is_empty() {
        let message = "an action needs a doc comment: it is what callers read to choose it";
        return Err(syn::Error::new(ident.span(), message));
    }
    let takes_arguments = match function.sig.inputs.len() {
        0 => false,
        1 => true,
        _ => {
            let message = "an action takes one struct of arguments, or nothing";
            return Err(syn::Error::new_spanned(&function.sig.inputs, message));
        }
    };
    let typed = |function: &Path| match takes_arguments {
        true => quote!(#function),
        false => quote!(|_: ::tollgate_sdk::export::NoArguments| #function()),
    };
    let call = typed(&ident.clone().into());
    let plan = match options.plan.as_ref().map(typed) {
        Some(plan) => quote!(Some(|arguments| ::tollgate_sdk::export::plan(#plan, arguments))),
        None => quote!(None),
    };
    let timeout_seconds = match options.timeout_seconds {
        Some(seconds) => quote!(Some(#seconds)),
        None => quote!(None),
    };
    let Options {
        effects,
        aliases,
        is_default,
        ..
    } = options;
    let (name, visibility) = (ident.unraw().to_string(), &function.vis);

    // A braced struct lives among the types, so one path names both the function and its record.
    Ok(quote! {
        #function

        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "it shares the function's name")]
        #visibility struct #ident {}

        impl ::tollgate_sdk::export::Declared for #ident {
            const ACTION: ::tollgate_sdk::export::Action = ::tollgate_sdk::export::Action {
                name: #name,
                documentation: &[#(#documentation),*],
                effects: &[#(::tollgate_sdk::Effect::#effects),*],
                aliases: &[#(#aliases),*],
                timeout_seconds: #timeout_seconds,
                is_default: #is_default,
                schemas: || ::tollgate_sdk::export::schemas(#call),
                call: |arguments| ::tollgate_sdk::export::call(#call, arguments),
                plan: #plan,
            };
        }
    })
}

fn documentation(function: &ItemFn) -> Vec<&LitStr> {
    let lines = function
        .attrs
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
            _ => None,
        });
    lines
        .filter_map(|line| match line {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => Some(text),
            _ => None,
        })
        .collect()
}
