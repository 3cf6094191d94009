// What a player does before joining: signing in, linking, and managing characters.

export type Character = {
  character: number;
  name: string;
  made: string;
  played: string | null;
  /** Joins as this character. */
  credential: string;
};

/** With neither a credential nor a token, it is a new guest. */
export type SignIn = {
  /** The director. The default is where the page came from. */
  url?: string;
  credential?: string;
  /** From an OpenID Connect provider of the world's. */
  idToken?: string;
};

type Answer = { account: string; credential: string; character?: number; characters: Character[]; most_characters: number };

/** `status` is HTTP's: 401 to sign in again, 403 for a ban, 409 for a name or sign-in that is taken. */
export class AccountError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const PATIENCE_MS = 20000;

export class Account {
  id = '';
  /** A secret. Store it, and give it to a later sign-in or to a client. */
  credential = '';
  characters: Character[] = [];
  mostCharacters = 1;

  private constructor(readonly url: string) {}

  static async signIn({ url, credential, idToken }: SignIn = {}): Promise<Account> {
    if (!url && typeof location === 'undefined') throw new TypeError('outside a page, a sign-in needs a url');
    const account = new Account(new URL(url ?? location.href).origin);
    await account.ask('sign-in', { credential, id_token: idToken });
    return account;
  }

  async createCharacter(name: string): Promise<Character> {
    const { character } = await this.ask('characters/create', { credential: this.credential, name });
    return this.characters.find((each) => each.character === character) as Character;
  }

  /** For good, also while it is being played. */
  async deleteCharacter(character: number): Promise<void> {
    await this.ask('characters/delete', { credential: this.credential, character });
  }

  /** Ties this guest to a sign-in, which leads to the same account from then on. */
  async link(idToken: string): Promise<void> {
    await this.ask('link', { credential: this.credential, id_token: idToken });
  }

  private async ask(route: string, body: object): Promise<Answer> {
    const response = await fetch(new URL(`/v1/${route}`, this.url), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (!response.ok) {
      // A proxy's own error page is no JSON.
      const { error } = await response.json().catch(() => ({}));
      throw new AccountError(response.status, error ?? `the server answered ${response.status}`);
    }
    const answer: Answer = await response.json();
    this.id = answer.account;
    this.credential = answer.credential;
    this.characters = answer.characters;
    this.mostCharacters = answer.most_characters;
    return answer;
  }
}
