import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";

ModuleRegistry.registerModules([AllCommunityModule]);
const columns = Array.from({ length: 12 }, (_, column) => `c${column}`);
const rowData =
  window.given ??
  Array.from({ length: 300 }, (_, row) => Object.fromEntries(columns.map((name) => [name, `r${row}${name}`])));
const columnDefs = Object.keys(rowData[0]).map((field, index) => ({
  field,
  editable: true,
  pinned: index ? null : "left",
}));
window.widget.style.height = "600px";
createGrid(window.widget, { columnDefs, rowData });
window.state = () => rowData;
