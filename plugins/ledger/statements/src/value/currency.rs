//! Currency codes and signs.

/// ISO 4217, with the codes that the euro and other reforms retired: old statements use them.
const CODES: &str = "\
    AED AFN ALL AMD ANG AOA ARS ATS AUD AWG AZN BAM BBD BDT BEF BGN BHD BIF BMD BND BOB BRL BSD \
    BTN BWP BYN BYR BZD CAD CDF CHF CLP CNH CNY COP CRC CUP CVE CYP CZK DEM DJF DKK DOP DZD EEK \
    EGP ERN ESP ETB EUR FIM FJD FKP FRF GBP GEL GHS GIP GMD GNF GRD GTQ GYD HKD HNL HRK HTG HUF \
    IDR IEP ILS INR IQD IRR ISK ITL JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR \
    LRD LSL LTL LUF LVL LYD MAD MDL MGA MKD MMK MNT MOP MRU MTL MUR MVR MWK MXN MYR MZN NAD NGN \
    NIO NLG NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PTE PYG QAR RON RSD RUB RUR RWF SAR SBD SCR \
    SDG SEK SGD SHP SIT SKK SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS \
    UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL";

/// Currencies that statements show without decimals.
const WHOLE: &str = "BIF CLP COP DJF GNF HUF IDR ISK JPY KMF KRW PYG RWF TWD UGX VND XAF XOF XPF";

/// Currencies with three decimals.
const THOUSANDTHS: &str = "BHD IQD JOD KWD LYD OMR TND";

/// Signs and abbreviations in lower case, each with its code unless several currencies share it.
#[rustfmt::skip]
const SIGNS: &[(&str, &str)] = &[
    ("$", ""), ("€", "EUR"), ("£", "GBP"), ("¥", ""), ("₹", "INR"), ("₽", "RUB"), ("₩", "KRW"),
    ("₪", "ILS"), ("₺", "TRY"), ("₴", "UAH"), ("₫", "VND"), ("₱", "PHP"), ("₦", "NGN"),
    ("฿", "THB"), ("r$", "BRL"), ("us$", "USD"), ("c$", ""), ("ca$", "CAD"), ("a$", "AUD"),
    ("au$", "AUD"), ("nz$", "NZD"), ("s$", "SGD"), ("hk$", "HKD"), ("nt$", "TWD"), ("mx$", "MXN"),
    ("kr", ""), ("zł", "PLN"), ("kč", "CZK"), ("ft", "HUF"), ("lei", ""), ("лв", "BGN"),
    ("руб", "RUB"), ("грн", "UAH"), ("tl", "TRY"), ("rs", ""), ("rp", "IDR"), ("rm", "MYR"),
    ("r", "ZAR"), ("fr", ""), ("sfr", "CHF"), ("euro", "EUR"), ("euros", "EUR"), ("euroa", "EUR"),
    ("rmb", "CNY"),
    ("円", "JPY"), ("元", ""), ("人民币", "CNY"), ("원", "KRW"),
];

/// An ISO 4217 code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Currency(&'static str);

impl Currency {
    /// The currency with this code, in any case.
    pub fn from_code(text: &str) -> Option<Self> {
        let mut wanted: [u8; 3] = text.trim().as_bytes().try_into().ok()?;
        wanted.make_ascii_uppercase();
        let (codes, _) = CODES.as_bytes().as_chunks::<4>();
        let index = codes.partition_point(|code| code[..3] < wanted[..]);
        let code = CODES.get(index * 4..index * 4 + 3)?;
        (code.as_bytes() == wanted).then_some(Self(code))
    }

    /// Reads a code or a sign. `Some(None)` is a sign, such as `$`, that names no one currency.
    pub fn from_sign(text: &str) -> Option<Option<Self>> {
        if let Some(currency) = Self::from_code(text) {
            return Some(Some(currency));
        }
        let text = text.to_lowercase();
        let (_, code) = SIGNS.iter().find(|(sign, _)| *sign == text)?;
        Some(Self::from_code(code))
    }

    pub fn code(self) -> String {
        self.0.to_owned()
    }

    pub fn has_no_decimals(self) -> bool {
        WHOLE.contains(self.0)
    }

    pub fn has_three_decimals(self) -> bool {
        THOUSANDTHS.contains(self.0)
    }
}
