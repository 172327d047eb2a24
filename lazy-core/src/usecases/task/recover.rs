//! Finishing what a command that was killed left undone.

use super::Tasks;
use crate::base::Result;
use crate::ports::{Rows, ScanMode};
use crate::services::LockKey;

#[doc(hidden)]
impl Tasks {
    /// Finishes what an earlier command left undone: a landing, a clean-up or a reopen. Returns
    /// notes for the user.
    pub fn recover(&self) -> Result<Vec<String>> {
        let mut notes = self.process.sweep();
        notes.extend(self.checkouts.repair_worktrees());
        notes.extend(self.lander.recover()?);
        notes.extend(self.transfers.recover()?);
        notes.extend((self.consultations.notice_deaths().err()).map(|error| error.to_string()));
        notes.extend(self.check_recovery.recover()?.notes);
        for row in self.store.rows(Rows::NeedingCleanup)? {
            if let Some(_lock) = self.locks.try_lock(LockKey::Task(&row.code))? {
                notes.extend(match row.status.is_open() {
                    true => self.checkouts.finish_reopen(&row.code),
                    false => self.cleanup.clean_up(&row.code, ScanMode::Exact),
                });
            }
        }
        Ok(notes)
    }
}
