import type { Parameter, Routine } from "../../protocol";
import { Field, t, toastError } from "../../ui";
import { keepUpload } from "../../workspace/uploads";

export type Values = Record<string, string>;

interface InputsProps {
  parameters: Routine["parameters"];
  values: Values;
  onChange(key: string, value: string): void;
}

export const labelOf = (key: string, parameter?: Parameter) => parameter?.label || key;

/** A value that the model works out has none until the user gives one. */
export const shownValue = (key: string, parameter: Parameter, values: Values) =>
  values[key] ?? (parameter.composed ? "" : (parameter.default ?? ""));

export function Inputs({ parameters, values, onChange }: InputsProps) {
  return (
    <>
      {Object.entries(parameters).map(([key, parameter]) => (
        <Input
          key={key}
          name={key}
          parameter={parameter}
          value={shownValue(key, parameter, values)}
          onChange={(value) => onChange(key, value)}
        />
      ))}
    </>
  );
}

function Input(props: { name: string; parameter: Parameter; value: string; onChange(value: string): void }) {
  const { name, parameter, value, onChange } = props;
  const control = parameter.default?.includes("\n") ? "lines" : (parameter.control ?? "text");
  const hint = parameter.composed
    ? t("inputComposed")
    : parameter.secret
      ? t("inputSecret")
      : control === "file" && t("inputFile");
  const onInput = (event: Event) => onChange((event.currentTarget as HTMLInputElement).value);
  const shared = { class: "input", dir: "auto" as const, value, onInput };
  return (
    <Field label={labelOf(name, parameter)} name={name} hint={hint} layout={control === "box" ? "inline" : "stacked"}>
      {(attributes) => {
        if (parameter.secret) return <input {...attributes} {...shared} type="password" autocomplete="off" />;
        if (control === "lines") return <textarea {...attributes} {...shared} rows={4} />;
        if (control === "file") {
          const choose = ({ currentTarget: { files } }: { currentTarget: HTMLInputElement }) =>
            files?.[0] && keepUpload(files[0]).then(onChange, toastError);
          return (
            <>
              <input {...attributes} {...shared} />
              <input type="file" aria-label={t("chooseTable")} onChange={choose} />
            </>
          );
        }
        if (control === "box") {
          const tick = (event: Event) => onChange(String((event.currentTarget as HTMLInputElement).checked));
          return <input {...attributes} type="checkbox" checked={value.toLowerCase() === "true"} onChange={tick} />;
        }
        if (control === "choice") {
          return (
            <select {...attributes} class="input" value={value} onChange={onInput}>
              {[...new Set([...(parameter.options ?? []), value])].map((option) => (
                <option key={option} value={option}>
                  {option}
                </option>
              ))}
            </select>
          );
        }
        return <input {...attributes} {...shared} type={control as "text"} step="any" autocomplete="off" />;
      }}
    </Field>
  );
}
