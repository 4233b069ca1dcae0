/** A module in `sections/` adds itself here, at its top level. */
import type { LucideIcon } from "lucide-preact";
import type { ComponentType } from "preact";

export const GROUPS = ["agent", "workspace", "extend"] as const;

export interface Section {
  /** Its address is `admin.html#ID`. */
  id: string;
  group: (typeof GROUPS)[number];
  /** A key for `t`, as is `description`. */
  title: string;
  description?: string;
  icon: LucideIcon;
  order: number;
  view?: ComponentType;
  /** Shown even while the host is away or config.toml is broken. */
  standalone?: boolean;
}

interface Block {
  section: string;
  order: number;
  view: ComponentType;
}

export const sections: Section[] = [];
export const blocks: Block[] = [];

export function addSection(section: Section): void {
  sections.push(section);
  sections.sort((one, other) => one.order - other.order);
}

/** A part of a section that several modules share. */
export function addBlock(block: Block): void {
  blocks.push(block);
  blocks.sort((one, other) => one.order - other.order);
}
