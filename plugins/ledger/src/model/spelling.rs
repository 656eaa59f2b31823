//! Values that are text in JSON, and compact in the store's binary rows.

/// Implements serde and the schema by `Display` and `FromStr`. With `packed as`, binary formats use
/// the type's `pack` and `unpack` instead.
macro_rules! spelled {
    ($name:ident) => {
        $crate::model::spelled!(@with $name, String, $name::to_string, |text: String| text.parse().ok());
    };
    ($name:ident, packed as $packed:ty) => {
        $crate::model::spelled!(@with $name, $packed, $name::pack, $name::unpack);
    };
    (@with $name:ident, $packed:ty, $pack:expr, $unpack:expr) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match serializer.is_human_readable() {
                    true => serializer.collect_str(self),
                    false => serde::Serialize::serialize(&$pack(self), serializer),
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                use serde::de::Error;
                if reader.is_human_readable() {
                    let text = <String as serde::Deserialize>::deserialize(reader)?;
                    return text.parse().map_err(D::Error::custom);
                }
                let packed = <$packed as serde::Deserialize>::deserialize(reader)?;
                $unpack(packed).ok_or_else(|| D::Error::custom(stringify!($name)))
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string" })
            }
        }
    };
}

pub(crate) use spelled;
