//! Settings as people really type them.

/// Without the spaces, quotes, line ending or byte-order mark that it may have been typed with.
pub fn clean(text: &str) -> &str {
    text.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\u{feff}' | '"' | '\'')
    })
}

/// An environment variable, cleaned. Empty if it is not set.
pub fn variable(name: &str) -> String {
    clean(&std::env::var_os(name).unwrap_or_default().to_string_lossy()).into()
}

pub fn is_off(setting: &str) -> bool {
    ["0", "off", "no", "false"].iter().any(|word| setting.eq_ignore_ascii_case(word))
}

/// The variable of something that is off by default, unless it is off.
pub fn switch(name: &str) -> Option<String> {
    Some(variable(name)).filter(|it| !it.is_empty() && !is_off(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_way_of_saying_off_is_heard() {
        assert!(["0", " Off\r\n", "\u{feff}NO", "'false'"].into_iter().map(clean).all(is_off));
        assert!(!["1", "offline", "no.json"].into_iter().any(is_off));
    }
}
