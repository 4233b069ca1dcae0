import { TabulatorFull } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";

const data = window.given ?? Array.from({ length: 500 }, (_, id) => ({ id, name: `Item ${id}.`, stock: id * 2 }));
const columns = [
  { title: "Name", field: "name", editor: "input" },
  { title: "Stock", field: "stock" },
];
const table = new TabulatorFull("#widget", { data, columns, height: 300 });
table.on("tableBuilt", () => {
  window.state = () => table.getData();
});
