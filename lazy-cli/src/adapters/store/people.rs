//! Members, the hashes of their secrets, and the project's own row.

use lazy_core::internal::adapter::{
    Credential, Digest, Member, People, Person, PersonId, PortResult, Role, Time,
};
use rusqlite::{OptionalExtension, Row, params};

use super::Database;

fn member(row: &Row<'_>) -> rusqlite::Result<Member> {
    let (id, name) = (PersonId(row.get("id")?), row.get("name")?);
    let reviews = row.get_ref("role")?.as_str()? == Role::Reviewer.as_str();
    let role = if reviews {
        Role::Reviewer
    } else {
        Role::Viewer
    };
    Ok(Member {
        person: Person { id, name },
        role,
    })
}

impl People for Database {
    fn project_id(&self) -> PortResult<String> {
        self.read(|db| db.query_row("SELECT id FROM project", [], |row| row.get(0)))
    }

    fn private_path(&self) -> PortResult<String> {
        self.read(|db| db.query_row("SELECT private_path FROM project", [], |row| row.get(0)))
    }

    fn dashboard_url(&self) -> PortResult<Option<String>> {
        self.read(|db| db.query_row("SELECT dashboard_url FROM project", [], |row| row.get(0)))
    }

    fn set_dashboard_url(&self, url: &str) -> PortResult<()> {
        self.write(|db| {
            db.execute("UPDATE project SET dashboard_url = ?", [url])
                .map(drop)
        })
    }

    fn members(&self) -> PortResult<Vec<Member>> {
        self.read(|db| {
            db.prepare("SELECT * FROM members ORDER BY rowid")?
                .query_map([], member)?
                .collect()
        })
    }

    fn put_member(&self, Member { person, role }: &Member) -> PortResult<()> {
        let values = [&person.id.0, &person.name, role.as_str()];
        self.write(|db| {
            db.execute("INSERT OR REPLACE INTO members VALUES (?, ?, ?)", values)
                .map(drop)
        })
    }

    fn remove_member(&self, id: &PersonId) -> PortResult<()> {
        self.write(|db| {
            db.execute("DELETE FROM passes WHERE person = ?", [&id.0])?;
            db.execute("DELETE FROM members WHERE id = ?", [&id.0])
                .map(drop)
        })
    }

    fn add_credentials(&self, credentials: &[Credential], now: Time) -> PortResult<()> {
        self.write(|db| {
            db.execute("DELETE FROM passes WHERE expires <= ?", [now.0 as i64])?;
            credentials.iter().try_for_each(|credential| {
                let values = params![
                    credential.hash.to_string(),
                    credential.person.0,
                    credential.expires.0 as i64
                ];
                db.execute("INSERT INTO passes VALUES (?, ?, ?)", values)
                    .map(drop)
            })
        })
    }

    fn holder(&self, hash: &Digest, now: Time) -> PortResult<Option<Member>> {
        let sql = "SELECT * FROM passes JOIN members ON person = id WHERE hash = ? AND expires > ?";
        self.read(|db| {
            db.query_row(sql, params![hash.to_string(), now.0 as i64], member)
                .optional()
        })
    }

    fn take_credential(&self, hash: &Digest) -> PortResult<bool> {
        self.write(|db| {
            Ok(db.execute("DELETE FROM passes WHERE hash = ?", [hash.to_string()])? > 0)
        })
    }
}
