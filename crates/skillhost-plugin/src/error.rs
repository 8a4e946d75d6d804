/// Why a skill could not be computed. The host shows its message to the user.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
