/** Which keys exist and where. Reading that may raise the keyring's unlock prompt, so only a `SecretField` does. */
import { signal } from "@preact/signals";
import { askHost } from "../bridge/client";
import type { SecretsView } from "../protocol";
import { inTurn, unlessOutdated } from "./settings";

export const secrets = signal<SecretsView | undefined>(undefined);
let listing: Promise<void> | undefined;

export function listSecrets(): Promise<void> {
  listing ??= list().finally(() => {
    listing = undefined;
  });
  return listing;
}

export async function whenSecretsListed(): Promise<void> {
  await listing?.catch(() => undefined);
}

export function changeSecrets(change: () => Promise<SecretsView>): Promise<void> {
  return inTurn(async () => {
    secrets.value = await change();
  });
}

async function list(): Promise<void> {
  const view = await unlessOutdated(askHost("secrets.list", {}));
  if (!view) return list();
  if (JSON.stringify(view) !== JSON.stringify(secrets.value)) secrets.value = view;
}
