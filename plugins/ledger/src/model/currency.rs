//! Currency codes.

use std::fmt;
use std::str::FromStr;

use super::spelled;

/// An ISO 4217 code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Currency([u8; 3]);

spelled!(Currency, packed as [u8; 3]);

impl Currency {
    /// ISO's code for no currency: neither the file, the account nor the settings name one. It is
    /// never added to a named currency.
    pub const UNSTATED: Currency = Currency(*b"XXX");
    /// The currency of United States tax forms.
    pub const USD: Currency = Currency(*b"USD");

    /// The code.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }

    /// The currency, unless it is unstated.
    pub fn stated(self) -> Option<Currency> {
        (self != Currency::UNSTATED).then_some(self)
    }

    /// The decimals of its minor unit, to which a conversion is rounded.
    pub fn decimals(self) -> u32 {
        match self.as_str() {
            "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF"
            | "UGX" | "VND" | "VUV" | "XAF" | "XOF" | "XPF" => 0,
            "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
            _ => 2,
        }
    }

    fn pack(&self) -> [u8; 3] {
        self.0
    }

    fn unpack(code: [u8; 3]) -> Option<Currency> {
        let letters = code.iter().all(u8::is_ascii_uppercase);
        letters.then_some(Currency(code))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl FromStr for Currency {
    type Err = String;

    fn from_str(text: &str) -> Result<Currency, String> {
        let code = <[u8; 3]>::try_from(text.trim().as_bytes()).ok();
        code.and_then(|code| Currency::unpack(code.map(|letter| letter.to_ascii_uppercase())))
            .ok_or_else(|| format!("{text:?} is not a three-letter currency code such as EUR"))
    }
}
