/** Labelled controls. Text is handed over when the user leaves the field or presses Enter. */
import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";

export interface Labelled {
  label: string;
  hint?: ComponentChildren;
  error?: string;
  name?: string;
  disabled?: boolean;
}

interface Control<T> extends Labelled {
  value: T;
  onChange(value: T): unknown;
}

interface ControlAttributes {
  id: string;
  name?: string;
  disabled?: boolean;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface FieldProps extends Labelled {
  layout?: "stacked" | "inline";
  children(attributes: ControlAttributes): ComponentChildren;
}

export function Field({ label, hint, error, name, disabled, layout = "stacked", children }: FieldProps) {
  const id = useId();
  return (
    <div class={`field ${layout}`}>
      <label for={id}>{label}</label>
      {children({ id, name, disabled, "aria-describedby": `${id}-notes`, "aria-invalid": Boolean(error) })}
      <div class="field-notes" id={`${id}-notes`}>
        {hint && <div class="hint">{hint}</div>}
        {error && (
          <div class="field-error" role="alert">
            {error}
          </div>
        )}
      </div>
    </div>
  );
}

export interface TextOptions {
  placeholder?: string;
  /** For addresses, paths and commands: monospaced, and left to right in every language. */
  code?: boolean;
  /** Makes it a text area. */
  rows?: number;
  suggestions?: string[];
  inputMode?: InputHTMLAttributes["inputMode"];
}

export function TextField({ value, onChange, ...props }: Control<string> & TextOptions) {
  const [draft, setDraft] = useState(value);
  const handedOver = useRef(value);
  useEffect(() => {
    setDraft(value);
    handedOver.current = value;
  }, [value]);
  function onCommit(text: string) {
    if (text !== handedOver.current) onChange(text);
    handedOver.current = text;
  }
  return <TextInput {...props} value={draft} onInput={setDraft} onCommit={onCommit} />;
}

interface TextInputProps extends Labelled, TextOptions {
  value: string;
  onInput(text: string): void;
  /** May come more than once for the same text. */
  onCommit(text: string): unknown;
  onEscape?(): void;
}

/** A text field whose text its owner keeps. */
export function TextInput(props: TextInputProps) {
  const { value, onInput, onCommit, onEscape, placeholder, code, rows, suggestions, inputMode } = props;
  const typed = (event: Event) => (event.currentTarget as HTMLInputElement).value;
  const shared = {
    class: code ? "input code" : "input",
    dir: code ? ("ltr" as const) : value ? ("auto" as const) : undefined,
    spellcheck: !code,
    value,
    placeholder,
    onInput: (event: Event) => onInput(typed(event)),
    onChange: (event: Event) => onCommit(typed(event)),
    // A browser sees no change where a refused text is typed back to what it was.
    onBlur: (event: Event) => onCommit(typed(event)),
    onKeyDown(event: KeyboardEvent) {
      if (event.isComposing || rows) return;
      if (event.key === "Enter") onCommit(typed(event));
      if (event.key === "Escape") onEscape?.();
    },
  };
  return (
    <Field {...props}>
      {(attributes) =>
        rows ? (
          <textarea {...attributes} {...shared} rows={rows} />
        ) : (
          <>
            <input {...attributes} {...shared} inputMode={inputMode} list={`${attributes.id}-list`} />
            <datalist id={`${attributes.id}-list`}>
              {suggestions?.map((suggestion) => (
                <option key={suggestion} value={suggestion} />
              ))}
            </datalist>
          </>
        )
      }
    </Field>
  );
}

/** `options` maps each value to its label. */
export function SelectField<T extends string>(props: Control<T> & { options: Partial<Record<T, string>> }) {
  return (
    <Field {...props}>
      {(attributes) => (
        <select
          {...attributes}
          class="input"
          value={props.value}
          onChange={(event) => props.onChange(event.currentTarget.value as T)}
        >
          {Object.entries(props.options).map(([value, label]) => (
            <option key={value} value={value}>
              {label as string}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function SwitchField(props: Control<boolean>) {
  return (
    <Field {...props} layout="inline">
      {(attributes) => (
        <button
          {...attributes}
          type="button"
          class="switch"
          role="switch"
          aria-checked={props.value}
          onClick={() => props.onChange(!props.value)}
        />
      )}
    </Field>
  );
}
